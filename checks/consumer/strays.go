package consumer

func (b *build) strayProblems([]string) []*problem { return nil }

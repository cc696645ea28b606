package consumer

import (
	"context"

	"github.com/dbtship/dbtship/internal/dbtrun"
)

type contents struct{}

func (b *build) chosenSteps() []func(*dbtrun.Session) error { return b.steps() }

func (t *tester) buildSequel(context.Context, *build, *dbtrun.Session) error { return nil }

package sqlcols

import "strconv"

// A digest is a running FNV-1a hash. Unlike hash/fnv it is a plain value, which
// costs no allocation for each column.
type digest uint64

const (
	emptyDigest digest = 14695981039346656037
	digestPrime digest = 1099511628211
)

func (d digest) text(s string) digest {
	for i := range len(s) {
		d = (d ^ digest(s[i])) * digestPrime
	}
	return (d ^ 0xff) * digestPrime
}

func (d digest) number(n uint64) digest {
	for range 8 {
		d, n = (d^digest(n&0xff))*digestPrime, n>>8
	}
	return d
}

func (d digest) tokens(tokens []token) digest {
	for i := range tokens {
		d = ((d ^ digest(tokens[i].kind)) * digestPrime).text(tokens[i].text)
	}
	return d
}

// key makes a Gap's key.
func (d digest) key(kind string) string { return kind + ":" + strconv.FormatUint(uint64(d), 16) }

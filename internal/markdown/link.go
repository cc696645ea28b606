package markdown

import (
	"fmt"
	"strings"
)

// Link renders a link to a web address. Any other address is shown as code, and an empty one gives nothing.
func Link(text, address string) string {
	if !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") {
		return Code(address)
	}
	var target strings.Builder
	for _, c := range []byte(address) {
		if c <= ' ' || c > '~' || strings.IndexByte("()<>[]\\`\"'|", c) >= 0 {
			fmt.Fprintf(&target, "%%%02X", c)
		} else {
			target.WriteByte(c)
		}
	}
	return "[" + Message(text) + "](" + target.String() + ")"
}

package normal

import (
	"strings"

	"nbcheck/internal/lazy"
)

// The digits of an address on a 64-bit heap.
const (
	// No constant is likely to look like Linux's or Windows's.
	heapAddress = `(?:(?:7[0-9a-fA-F]|5[5-9a-fA-F]|6[0-5]|[fF]{2}|[aA]{2})[0-9a-fA-F]{10}|0000[0-9A-F]{12})\b`
	// macOS's and a free-threaded Python's are shorter, so they must at least be aligned.
	pointer = `(?:[0-9a-fA-F]{12}|[0-9a-fA-F]{8,10}[08]|0000[0-9A-F]{12})\b`
)

const maskedAddress = "0x[address]"

// addressesInReprs masks the addresses that stand between angle brackets. In the words that Python
// and IPython choose, any number is one. A class's own repr may give a register or an offset so.
func addressesInReprs() func(string) string {
	address := lazy.Regexp(`((?:\bobject(?: [^\s]+| of type '[^']*')?|<function \S+|<\w+(?:\.[\w<>]+)+) at )0x[0-9a-fA-F]{6,16}\b` +
		`|(\bat |@ ?)0x` + pointer +
		`|([^:=] |\()0x(?:` + heapAddress + `|[1-9][0-9a-fA-F]{10}[08]\b)` +
		`|(\b(?:address|addr|ptr|id)(?:=|: ))0x` + heapAddress)
	return func(line string) string {
		var out strings.Builder
		depth, start := 0, 0
		for i := range len(line) {
			if line[i] == '<' && i+1 < len(line) && (isAlphanumeric(line[i+1]) || line[i+1] == '_') {
				depth++
				if depth == 1 {
					out.WriteString(line[start:i])
					start = i
				}
			} else if line[i] == '>' && depth > 0 {
				// An inner `<lambda>` or `<locals>` is part of the name that stands before an address.
				depth--
				if depth == 0 {
					out.WriteString(address().ReplaceAllString(line[start:i], "$1$2$3${4}"+maskedAddress))
					start = i
				}
			}
		}
		if depth > 0 { // the repr goes on in the next line
			return out.String() + address().ReplaceAllString(line[start:], "$1$2$3${4}"+maskedAddress)
		}
		return out.String() + line[start:]
	}
}

var (
	goPointer = lazy.Regexp(`\b0x[0-9a-f]{8,12}\b`)
	goHex     = lazy.Regexp(`0[xX]|%[-+# 0-9.]*#[-+ 0-9.]*[xXv]`)
)

// GoPointers masks the pointers that Go code has printed. Nothing in their shape tells them from
// hex constants, so it does that only for code that has no other way to print one.
func (n *Normaliser) GoPointers(printed, code string) string {
	if n.rules.keeps(keepAddresses) || !strings.Contains(printed, "0x") || goHex().MatchString(code) {
		return printed
	}
	return goPointer().ReplaceAllString(printed, maskedAddress)
}

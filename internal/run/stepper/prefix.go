package stepper

import (
	"strings"

	"nbcheck/internal/source"
)

// LinePrefix returns what stands on disk before an offset in a block's code: the indentation and
// quote marks that a new line needs in order to start at the same place.
func LinePrefix(code *source.Text, offset int) string {
	file, at := code.Origin(offset)
	return file.Value[strings.LastIndexByte(file.Value[:at], '\n')+1 : at]
}

package normal

import (
	"strconv"
	"strings"
)

// ids renumbers generated ids in order of first appearance, so that references still match.
//
// A UUID in markup is always one. Other hex is an id only where an attribute or a script has declared it as one,
// since a script or a link may hold a checksum.
type ids struct {
	off      bool
	numbers  map[string]int
	declared map[string]bool // runs of hex digits
	words    map[string]bool // whole ids that a library makes in its own way
	bokeh    bool            // p1001 is an id
	vega     bool            // so are param_1 and view_1, where they name something

	selected   func() map[string]bool // the classes that the markup's selectors name
	referenced func() map[string]bool // the numbered ids that it refers to
}

func newIDs(off bool) *ids {
	return &ids{off: off, numbers: map[string]int{}, declared: map[string]bool{}, words: map[string]bool{}}
}

const (
	uuidLength   = 36
	longHex      = 8 // digits that make an id anywhere in an id attribute
	shortHex     = 6 // and after a separator
	stylerDigits = 5
)

func (d *ids) name(kind, id string) string {
	key := strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(id, "-", ""), "_", ""))
	if d.numbers[key] == 0 {
		d.numbers[key] = len(d.numbers) + 1
	}
	return kind + strconv.Itoa(d.numbers[key])
}

// inText renumbers random UUIDs only: any other hex in text may be a checksum.
func (d *ids) inText(text string) string {
	return d.rewrite(text, "uuid_", func(at int) int {
		if size := uuidAt(text, at); size > 0 && isRandomUUID(text[at:at+size]) {
			return size
		}
		return 0
	})
}

// inMarkup renumbers every generated id in an attribute, a style sheet or a script.
func (d *ids) inMarkup(text string) string {
	return d.rewrite(text, "id_", func(at int) int {
		if size := uuidAt(text, at); size == uuidLength || size > 0 && isRandomUUID(text[at:at+size]) {
			return size
		}
		if at == 0 || !isAlphanumeric(text[at-1]) {
			if size := d.wordAt(text, at); size > 0 {
				return size
			}
		}
		if at > 0 && isHex(text[at-1]) {
			return 0
		}
		size := hexEnd(text, at) - at
		styler := size == stylerDigits && strings.HasSuffix(text[:at], "T_") && (at == 2 || !isAlphanumeric(text[at-3]))
		if styler || d.declared[text[at:at+size]] && (size >= longHex || afterSeparator(text, at)) {
			return size
		}
		return 0
	})
}

// wordAt measures the id at the start of a word, if it is one that is known whole.
func (d *ids) wordAt(text string, at int) int {
	end := wordEnd(text, at)
	if d.bokeh && isBokehID(text[at:end]) {
		return end - at
	}
	if len(d.words) == 0 || afterSeparator(text, at) {
		return 0
	}
	size := 0
	for ; ; end = wordEnd(text, end+1) {
		if d.words[text[at:end]] {
			size = end - at
		}
		if end == len(text) || !afterSeparator(text, end+1) {
			return size
		}
	}
}

// rewrite replaces each id, whose size idAt gives at its first byte.
func (d *ids) rewrite(text, kind string, idAt func(at int) int) string {
	if d.off {
		return text
	}
	var out strings.Builder
	copied := 0
	for at := 0; at < len(text); at++ {
		if !isAlphanumeric(text[at]) {
			continue
		}
		if size := idAt(at); size > 0 {
			out.WriteString(text[copied:at])
			out.WriteString(d.name(kind, text[at:at+size]))
			copied = at + size
			at = copied - 1
		} else { // none starts within a run of hex digits
			at = max(hexEnd(text, at)-1, at)
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

// uuidAt measures the UUID at an offset: with dashes, with underscores as old pandas has it, or bare.
func uuidAt(text string, at int) int {
	const bareLength = 32
	if len(text)-at < bareLength || at > 0 && isHex(text[at-1]) {
		return 0
	}
	end := hexEnd(text, at)
	if end-at == bareLength {
		return bareLength
	}
	if end-at != 8 || len(text)-at < uuidLength {
		return 0
	}
	for _, size := range [...]int{4, 4, 4, 12} {
		if text[end] != '-' && text[end] != '_' || hexEnd(text, end+1) < end+1+size {
			return 0
		}
		end += 1 + size
	}
	return uuidLength
}

// isRandomUUID reads the version and the variant of RFC 9562.
func isRandomUUID(id string) bool {
	version, variant := id[12], id[16]
	if len(id) == uuidLength {
		version, variant = id[14], id[19]
	}
	return version == '4' && strings.IndexByte("89abAB", variant) >= 0
}

func isBokehID(word string) bool {
	return len(word) > 4 && word[0] == 'p' && strings.Trim(word[1:], "0123456789") == ""
}

// isIDKey reports whether a JSON key is, or was, an id, and so has no place in alphabetical order.
func isIDKey(key string) bool {
	for at := range len(key) {
		if uuidAt(key, at) > 0 || strings.HasPrefix(key[at:], "id_") && at+3 < len(key) && isDigit(key[at+3]) {
			return true
		}
	}
	return isBokehID(key)
}

func afterSeparator(text string, at int) bool {
	return at > 0 && (text[at-1] == '-' || text[at-1] == '_')
}

func hexEnd(text string, at int) int {
	for at < len(text) && isHex(text[at]) {
		at++
	}
	return at
}

func wordEnd(text string, at int) int {
	for at < len(text) && isAlphanumeric(text[at]) {
		at++
	}
	return at
}

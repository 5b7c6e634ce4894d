package markdown

import (
	"strings"

	"nbcheck/internal/diag"
)

// scanner reads one run of prose. Its offsets are within that run.
type scanner struct {
	*reader
	prose
	finder     finder
	code       codeSpans
	openers    []opener
	linkStart  int    // where the last link began: a bracket before it cannot open another
	elementEnd int    // where the last link or code span ended, which attributes may follow
	edits      []edit // only a heading's text is kept
}

// spareLists are a scanner's lists, which the next one reuses.
type spareLists struct {
	openers []opener
	edits   []edit
}

// opener is a "[" that may yet turn out to start a link.
type opener struct {
	at    int
	image bool
}

// mayHoldMarkup is false for prose with no link, comment or id, which is most of it.
func mayHoldMarkup(text string) bool {
	return strings.IndexByte(text, '[') >= 0 || strings.IndexByte(text, '<') >= 0 || strings.IndexByte(text, '{') >= 0
}

var startsInline = [256]bool{'\\': true, '`': true, '<': true, '[': true, ']': true, '!': true, '$': true, '{': true}

func nextInline(text string, i int) int {
	for i < len(text) && !startsInline[text[i]] {
		i++
	}
	return i
}

func (r *reader) scan(p prose) {
	if !p.keepsText() && !mayHoldMarkup(p.text) && (r.Dialect.Flavor != Quarto || !strings.Contains(p.text, "`r ")) {
		return
	}
	s := scanner{reader: r, prose: p, finder: finder{text: p.text}, code: codeSpans{text: p.text}, elementEnd: -1}
	s.openers, s.edits = r.spare.openers[:0], r.spare.edits[:0]
	defer func() { r.spare.openers, r.spare.edits = s.openers, s.edits }()
	for i := nextInline(p.text, 0); i < len(p.text); {
		i = nextInline(p.text, s.element(i))
	}
	switch p.kind {
	case tabTitle:
		p.tab.Title = s.plainText()
	case heading:
		r.Headings = append(r.Headings, Heading{Span: s.span(0, len(p.text)), Level: p.level, Text: s.headingText(), ID: s.id})
	}
}

func (s *scanner) span(start, end int) diag.Span {
	return diag.Span{Start: s.start + start, End: s.start + end}
}

// element reads what starts at i, and returns where to go on.
func (s *scanner) element(i int) int {
	switch s.text[i] {
	case '\\':
		return s.escape(i)
	case '`':
		return s.codeSpan(i)
	case '<':
		return s.angle(i)
	case '$':
		return s.maths(i)
	case '{':
		return s.brace(i)
	case ']':
		return s.closeBracket(i)
	case '[':
		if end := s.footnoteUse(i); end > 0 {
			return end
		}
		s.openers = append(s.openers, opener{at: i})
	case '!':
		if byteAt(s.text, i+1) == '[' && byteAt(s.text, i+2) != '^' {
			s.openers = append(s.openers, opener{at: i + 1, image: true})
			return i + 2
		}
	}
	return i + 1
}

func (s *scanner) escape(i int) int {
	next := byteAt(s.text, i+1)
	if s.syntax.maths && s.syntax.python && (next == '(' || next == '[' && i == 0) {
		closer := `\)`
		if next == '[' {
			closer = `\]`
		}
		if end := s.finder.find(i+2, closer); end >= 0 {
			s.replace(i, end+2, s.text[i:end+2])
			return end + 2
		}
	}
	if s.syntax.maths && strings.HasPrefix(s.text[i:], `\begin{`) {
		if end := s.finder.find(i, `\end{`); end >= 0 {
			return end
		}
	}
	if s.kind == heading && s.Dialect.Flavor == Docusaurus && strings.HasPrefix(s.text[i:], `\{#`) {
		// MDX needs the brace escaped, and Docusaurus finds the id in the text that results.
		if id, closed := strings.CutSuffix(s.text[i+len(`\{#`):], "}"); closed {
			s.id = strings.TrimSuffix(id, `\`)
			s.replace(trimSpan(s.text, 0, i).End, len(s.text), "")
			return len(s.text)
		}
	}
	if !s.syntax.escapes(next) {
		return i + 1
	}
	s.replace(i, i+2, s.text[i+1:i+2])
	return i + 2
}

func (s syntax) escapes(c byte) bool {
	if s.python {
		return strings.IndexByte("\\`*_{}[]()>#+-.!|", c) >= 0 || c == '$' && s.maths
	}
	return isPunctuation(c)
}

func (s *scanner) codeSpan(i int) int {
	length := runLength(s.text, i)
	closer := s.code.closer(i+length, length)
	if closer < 0 && s.syntax.python {
		// Python-Markdown settles for the longest run that follows.
		from := i + length
		if longest := s.code.longest(from); longest > 0 {
			closer, length = s.code.closer(from, longest), longest
		}
	}
	if closer < 0 {
		return i + length
	}
	s.role(i, i+length, closer)
	s.expression(i, i+length, closer)
	if s.keepsText() {
		code := s.text[min(i+length, closer):closer]
		if s.syntax.python {
			code = strings.TrimSpace(s.Dialect.withoutLanguage(code))
		} else if !isBlank(code) && isSpace(code[0]) && isSpace(code[len(code)-1]) {
			code = code[1 : len(code)-1]
		}
		s.replace(i, closer+length, code)
	}
	s.elementEnd = closer + length
	return s.elementEnd
}

// codeSpans finds closing backticks in linear time.
type codeSpans struct {
	text string
	last map[int]int // once a search has failed: where the last run of each length starts
}

// closer returns where the next run of exactly length backticks starts, or -1.
func (c *codeSpans) closer(from, length int) int {
	if c.last != nil && c.last[length] < from {
		return -1
	}
	for i := indexFrom(c.text, from, "`"); i >= 0; i = indexFrom(c.text, i+runLength(c.text, i), "`") {
		if runLength(c.text, i) == length {
			return i
		}
	}
	c.last = map[int]int{}
	for i := indexFrom(c.text, from, "`"); i >= 0; i = indexFrom(c.text, i+runLength(c.text, i), "`") {
		c.last[runLength(c.text, i)] = i
	}
	return -1
}

// longest returns the length of the longest run from an offset on. A search must have failed.
func (c *codeSpans) longest(from int) int {
	longest := 0
	for length, at := range c.last {
		if at >= from {
			longest = max(longest, length)
		}
	}
	return longest
}

// maths passes over TeX, in which f[x](y) is no link. Outside Jupyter, white space inside a
// single dollar or a digit after it means money.
func (s *scanner) maths(i int) int {
	marks := s.text[i : i+min(runLength(s.text[:min(i+2, len(s.text))], i), 2)]
	inner := i + len(marks)
	if !s.syntax.maths {
		return inner
	}
	closer := s.finder.find(inner, marks)
	if closer < 0 || s.text[closer-1] == '\\' && s.text[closer-2] != '\\' {
		return inner
	}
	money := isSpace(s.text[inner]) || isSpace(s.text[closer-1]) || isDigit(byteAt(s.text, closer+1))
	if marks == "$" && (money && s.Dialect.Flavor != Jupyter || strings.Contains(s.text[inner:closer], "`")) {
		return inner
	}
	end := closer + len(marks)
	s.replace(i, end, s.text[i:end])
	return end
}

// angle reads a comment, an autolink or a tag.
func (s *scanner) angle(i int) int {
	if strings.HasPrefix(s.text[i:], "<!--") {
		return s.comment(i, "<!--", "-->")
	}
	if end := s.syntax.autolinkEnd(s.text, i); end > 0 {
		address := s.text[i+1 : end-1]
		link := Link{Span: s.span(i+1, end-1), Written: address, Target: address}
		if !strings.Contains(address, ":") {
			link.Target = "mailto:" + address
		}
		s.Links = append(s.Links, link)
		if s.Dialect.Flavor == Hugo {
			address = ""
		}
		s.replace(i, end, address)
		return end
	}
	end := s.syntax.tagEnd(s.text, i)
	if end < 0 {
		return i + 1
	}
	s.readAttributes(s.text[i:end], s.start+i)
	s.replace(i, end, "")
	return end
}

func (s *scanner) comment(i int, opener, closer string) int {
	end := s.finder.find(i+len(opener), closer)
	if end < 0 {
		return i + 1
	}
	end += len(closer)
	s.addComment(s.span(i, end), len(opener), len(closer))
	s.replace(i, end, "")
	if id, ok := strings.CutPrefix(strings.TrimSpace(s.text[i+len(opener):end-len(closer)]), "#"); ok &&
		s.kind == heading && end == len(s.text) && (s.syntax.mdx || s.Dialect.Flavor == Docusaurus) {
		s.id, _, _ = strings.Cut(id, " ")
	}
	return end
}

// autolinkEnd returns the end of the <scheme:address> or <name@host> at i, or -1.
func (s syntax) autolinkEnd(text string, i int) int {
	length := strings.IndexAny(text[i+1:], "<> \t\n")
	if length < 0 || text[i+1+length] != '>' {
		return -1
	}
	address := text[i+1 : i+1+length]
	scheme, rest, hasScheme := strings.Cut(address, ":")
	if s.python {
		scheme = strings.TrimSuffix(strings.ToLower(scheme), "s")
		hasScheme = (scheme == "http" || scheme == "ftp") && strings.HasPrefix(rest, "//") || scheme == "mailto"
	} else {
		hasScheme = hasScheme && len(scheme) >= 2 && isLetter(scheme[0]) && nameEnd(scheme, 0, "+.-") == len(scheme)
	}
	if at := strings.IndexByte(address, '@'); hasScheme || at > 0 && at < length-1 && !strings.Contains(address, ":") {
		return i + length + 2
	}
	return -1
}

package markdown

import (
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown/scan"
)

// scanner reads one run of prose. Its offsets are within that run.
type scanner struct {
	*Reader
	Prose
	finder     scan.Finder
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

func (r *Reader) scan(p Prose) {
	if !p.keepsText() && !mayHoldMarkup(p.Value) && (r.Dialect.Flavor != Quarto || !strings.Contains(p.Value, "`r ")) {
		return
	}
	s := scanner{Reader: r, Prose: p, finder: scan.Finder{Text: p.Value}, code: codeSpans{text: p.Value}, elementEnd: -1}
	s.openers, s.edits = r.spare.openers[:0], r.spare.edits[:0]
	defer func() { r.spare.openers, r.spare.edits = s.openers, s.edits }()
	for i := nextInline(p.Value, 0); i < len(p.Value); {
		i = nextInline(p.Value, s.element(i))
	}
	switch p.Kind {
	case InTabTitle:
		p.Tab.Title = s.plainText()
	case InHeading:
		r.Headings = append(r.Headings, Heading{Span: s.span(0, len(p.Value)), Level: p.Level, Text: s.headingText(), ID: s.ID})
	}
}

func (s *scanner) span(start, end int) diag.Span {
	return diag.Span{Start: s.Start + start, End: s.Start + end}
}

// element reads what starts at i, and returns where to go on.
func (s *scanner) element(i int) int {
	switch s.Value[i] {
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
		if scan.ByteAt(s.Value, i+1) == '[' && scan.ByteAt(s.Value, i+2) != '^' {
			s.openers = append(s.openers, opener{at: i + 1, image: true})
			return i + 2
		}
	}
	return i + 1
}

func (s *scanner) escape(i int) int {
	next := scan.ByteAt(s.Value, i+1)
	if s.syntax.maths && s.syntax.python && (next == '(' || next == '[' && i == 0) {
		closer := `\)`
		if next == '[' {
			closer = `\]`
		}
		if end := s.finder.Find(i+2, closer); end >= 0 {
			s.replace(i, end+2, s.Value[i:end+2])
			return end + 2
		}
	}
	if s.syntax.maths && strings.HasPrefix(s.Value[i:], `\begin{`) {
		if end := s.finder.Find(i, `\end{`); end >= 0 {
			return end
		}
	}
	if s.Kind == InHeading && s.Dialect.Flavor == Docusaurus && strings.HasPrefix(s.Value[i:], `\{#`) {
		// MDX needs the brace escaped, and Docusaurus finds the id in the text that results.
		if id, closed := strings.CutSuffix(s.Value[i+len(`\{#`):], "}"); closed {
			s.ID = strings.TrimSuffix(id, `\`)
			s.replace(scan.TrimSpan(s.Value, 0, i).End, len(s.Value), "")
			return len(s.Value)
		}
	}
	if !s.syntax.escapes(next) {
		return i + 1
	}
	s.replace(i, i+2, s.Value[i+1:i+2])
	return i + 2
}

func (s syntax) escapes(c byte) bool {
	if s.python {
		return strings.IndexByte("\\`*_{}[]()>#+-.!|", c) >= 0 || c == '$' && s.maths
	}
	return scan.IsPunctuation(c)
}

func (s *scanner) codeSpan(i int) int {
	length := scan.RunLength(s.Value, i)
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
		code := s.Value[min(i+length, closer):closer]
		if s.syntax.python {
			code = strings.TrimSpace(s.Dialect.withoutLanguage(code))
		} else if !scan.IsBlank(code) && scan.IsSpace(code[0]) && scan.IsSpace(code[len(code)-1]) {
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
	for i := scan.IndexFrom(c.text, from, "`"); i >= 0; i = scan.IndexFrom(c.text, i+scan.RunLength(c.text, i), "`") {
		if scan.RunLength(c.text, i) == length {
			return i
		}
	}
	c.last = map[int]int{}
	for i := scan.IndexFrom(c.text, from, "`"); i >= 0; i = scan.IndexFrom(c.text, i+scan.RunLength(c.text, i), "`") {
		c.last[scan.RunLength(c.text, i)] = i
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
	marks := s.Value[i : i+min(scan.RunLength(s.Value[:min(i+2, len(s.Value))], i), 2)]
	inner := i + len(marks)
	if !s.syntax.maths {
		return inner
	}
	closer := s.finder.Find(inner, marks)
	if closer < 0 || s.Value[closer-1] == '\\' && s.Value[closer-2] != '\\' {
		return inner
	}
	money := scan.IsSpace(s.Value[inner]) || scan.IsSpace(s.Value[closer-1]) || scan.IsDigit(scan.ByteAt(s.Value, closer+1))
	if marks == "$" && (money && s.Dialect.Flavor != Jupyter || strings.Contains(s.Value[inner:closer], "`")) {
		return inner
	}
	end := closer + len(marks)
	s.replace(i, end, s.Value[i:end])
	return end
}

// angle reads a comment, an autolink or a tag.
func (s *scanner) angle(i int) int {
	if strings.HasPrefix(s.Value[i:], "<!--") {
		return s.comment(i, "<!--", "-->")
	}
	if end := s.syntax.autolinkEnd(s.Value, i); end > 0 {
		address := s.Value[i+1 : end-1]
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
	end := s.syntax.tagEnd(s.Value, i)
	if end < 0 {
		return i + 1
	}
	s.readAttributes(s.Value[i:end], s.Start+i)
	s.replace(i, end, "")
	return end
}

func (s *scanner) comment(i int, opener, closer string) int {
	end := s.finder.Find(i+len(opener), closer)
	if end < 0 {
		return i + 1
	}
	end += len(closer)
	s.addComment(s.span(i, end), len(opener), len(closer))
	s.replace(i, end, "")
	if id, ok := strings.CutPrefix(strings.TrimSpace(s.Value[i+len(opener):end-len(closer)]), "#"); ok &&
		s.Kind == InHeading && end == len(s.Value) && (s.syntax.mdx || s.Dialect.Flavor == Docusaurus) {
		s.ID, _, _ = strings.Cut(id, " ")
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
		hasScheme = hasScheme && len(scheme) >= 2 && scan.IsLetter(scheme[0]) && scan.NameEnd(scheme, 0, "+.-") == len(scheme)
	}
	if at := strings.IndexByte(address, '@'); hasScheme || at > 0 && at < length-1 && !strings.Contains(address, ":") {
		return i + length + 2
	}
	return -1
}

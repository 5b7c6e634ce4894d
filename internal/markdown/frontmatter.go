package markdown

import (
	"cmp"
	"encoding/json"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/yaml.v3"

	"nbcheck/internal/diag"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/source"
)

// maxFrontMatter bounds what is decoded, as the YAML library is quadratic in a mapping's keys.
const maxFrontMatter = 256 << 10

// decoded has what FrontMatter has returned, by its text. Its callers keep that anyway, and the page is mostly parsed soon after.
var decoded sync.Map

// FrontMatter returns a page's front matter, which is shared, without reading its body.
func FrontMatter(content string, d *Dialect) map[string]any {
	page := Page{Text: source.WithUnixLines(source.File("", content)), Dialect: cmp.Or(d, &Dialect{})}
	page.readFrontMatter()
	if page.FrontMatter != nil && strings.HasPrefix(content, "---") && len(page.Problems.Findings)+len(page.Problems.Unchecked) == 0 {
		decoded.LoadOrStore(strings.Clone(page.Text.Value[:page.Body]), page.FrontMatter)
	}
	return page.FrontMatter
}

func (p *Page) readFrontMatter() {
	text, flavor := p.Text.Value, p.Dialect.Flavor
	start := 0
	if flavor == Hugo {
		start = scan.SkipSpace(text, 0)
	}
	switch first := strings.TrimRight(text[start:scan.LineEnd(text, start)], " \t"); {
	case flavor == Jupyter:
	case first == "---":
		p.readDelimited(start, first, "YAML", yaml.Unmarshal)
	case first == "+++" && (flavor == Hugo || flavor == GitHub):
		p.readDelimited(start, first, "TOML", toml.Unmarshal)
	case flavor == Hugo && strings.HasPrefix(first, "{") && !strings.HasPrefix(first, "{{"):
		decoder := json.NewDecoder(strings.NewReader(text))
		if err := decoder.Decode(&p.FrontMatter); err != nil {
			p.badFrontMatter("JSON", "", err)
			return
		}
		p.Body = int(decoder.InputOffset())
	case flavor == MkDocs:
		p.readMultiMarkdown()
	}
}

func (p *Page) readDelimited(start int, marks, language string, decode func([]byte, any) error) {
	text := p.Text.Value
	start = scan.LineEnd(text, start)
	for end := start; end < len(text); end = scan.LineEnd(text, end+1) {
		line := strings.TrimRight(text[end+1:scan.LineEnd(text, end+1)], " \t")
		if line != marks && (line != "..." || language != "YAML") {
			continue
		}
		// The opening line's end is kept, so that an error counts lines as the file does.
		matter, body := text[start:end+1], min(scan.LineEnd(text, end+1)+1, len(text))
		if known, found := decoded.Load(text[:body]); found {
			p.FrontMatter, p.Body = known.(map[string]any), body
			return
		}
		_, _, keyed := cutKey(strings.TrimSpace(matter))
		if len(matter) > maxFrontMatter {
			if keyed {
				p.Body = body
				p.report(diag.Unreadable, 0, "the front matter is over the limit of %d KiB; move its data to a file", maxFrontMatter>>10)
			}
			return
		}
		switch err := decode([]byte(matter), &p.FrontMatter); {
		case err == nil && (p.FrontMatter != nil || scan.IsBlank(matter) || p.Dialect.Flavor == Hugo || p.Dialect.Flavor == Docusaurus):
			p.Body = body
		case err != nil && (keyed || language == "TOML"):
			p.Body = body
			p.badFrontMatter(language, matter, err)
		}
		return // Anything else is prose between two rules.
	}
}

// badFrontMatter is a finding where it stops the site's build or hides our own settings. Other
// renderers go on, and some accept what this decoder does not, such as a repeated key.
func (p *Page) badFrontMatter(language, matter string, err error) {
	if flavor := p.Dialect.Flavor; flavor == Hugo || flavor == Docusaurus || strings.Contains(matter, "\nnbcheck:") {
		cause := strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), strings.ToLower(language)+": ")), " ")
		p.report(diag.Unreadable, 0, "the front matter is not valid %s (%s); correct it", language, cause)
		return
	}
	p.Unchecked(p.Text.Locate(0, 0), "front matter block", "not valid "+language)
}

// readMultiMarkdown takes the "Key: value" lines that MkDocs strips from the top of a page.
func (p *Page) readMultiMarkdown() {
	for line := range strings.Lines(p.Text.Value) {
		indent := scan.SkipBlanks(line, 0)
		continues := (indent >= scan.TabWidth || strings.HasPrefix(line, "\t")) && p.FrontMatter != nil
		key, value, keyed := cutKey(line[indent:])
		switch {
		case scan.IsBlank(line), !continues && (!keyed || indent >= scan.TabWidth):
			return
		case !continues:
			if p.FrontMatter == nil {
				p.FrontMatter = map[string]any{}
			}
			p.FrontMatter[strings.ToLower(key)] = strings.TrimSpace(value)
		}
		p.Body += len(line)
	}
}

// cutKey splits "key: value".
func cutKey(line string) (key, value string, ok bool) {
	end := scan.NameEnd(line, 0, "_-")
	if end == 0 || scan.ByteAt(line, end) != ':' {
		return "", "", false
	}
	return line[:end], line[end+1:], true
}

package notebook

import (
	"cmp"
	"html"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/source"
)

// readMarimoFence makes a block of marimo Markdown into a cell, and reports whether it is one.
func (p *pageReader) readMarimoFence(block *Block, in info) bool {
	language := cmp.Or(in.language, string(Python))
	inBraces := in.executable || len(in.classes) > 0 && strings.HasPrefix(strings.TrimLeft(block.Start.Value, "`~ "), "{")
	if !in.isMarimo() && (!inBraces || in.language != string(Python) && in.language != string(SQL)) {
		if block.Language.Checker() == "" {
			p.addListing(in, block.Code, block.Start)
		} else {
			p.countUnchecked(block.Location(), "block", "marimo shows a plain fence as prose")
		}
		return false
	}
	if language == "markdown" {
		return false
	}
	block.Language, block.IPython, block.ID = Python, false, cmp.Or(in.attributes["name"], "_")
	block.Setup = block.ID == "setup"
	block.disable(in.attributes["disabled"] == "true")
	return true
}

// numberMarimoCell counts cells as marimo does: the prose between two fences is cells too.
func (p *pageReader) numberMarimoCell(block *Block, fence diag.Span) {
	inProse := false
	for line := range strings.Lines(p.Page.Text.Value[min(p.proseEnd, fence.Start):fence.Start]) {
		line = strings.TrimSpace(line)
		if line == "<!---->" {
			inProse = false
		} else if line != "" && !inProse {
			inProse = true
			p.cell++
		}
	}
	p.cell++
	p.proseEnd = fence.End
	block.Code = block.Code.Slice(0, len(block.Code.Value))
	block.Cell, block.Code.Cell = p.cell, p.cell
}

// sqlCell returns the Python that marimo makes of a SQL fence.
func sqlCell(query *source.Text, attributes map[string]string) *source.Text {
	opening := html.UnescapeString(cmp.Or(attributes["query"], "_df")) + ` = mo.sql(f"""`
	closing := `"""`
	if engine := attributes["engine"]; engine != "" {
		closing += ", engine=" + html.UnescapeString(engine)
	}
	return written(query, opening, query, written(query, closing+")\n"))
}

package names

import (
	"fmt"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/excerpt"
	"nbcheck/internal/markdown/scan"
	"nbcheck/internal/python"
)

// syntaxError reports a block's fault, or leaves that to its page.
func (d *document) syntaxError(c *snippet) {
	message, code, at := c.fault.Message, c.Code.Value, c.fault.Start
	line := strings.TrimSpace(code[scan.LineStart(code, at):])
	switch {
	case !d.Format.Fenced || c.IPython:
	case strings.IndexAny(line, "!%") == 0:
		message += "; IPython's syntax is not Python, so mark the block `" + d.MarkerComment("skip") + "` or change its language"
	case !c.Markers.Fragment && python.Parses(code, python.Fragment):
		message += "; if the block is an excerpt, mark it `" + d.MarkerComment("fragment") + "`"
	}
	finding := diag.Finding{Rule: diag.SyntaxError, Location: c.Code.Locate(at, c.fault.End), Message: message}
	switch {
	case c.hasNoqa(at, diag.SyntaxError):
		d.verdict.Checked.Blocks++
	case d.page.Allows(c.Block):
		d.page.AddFault(excerpt.Fault{
			Finding: finding, Block: c.Block, Offset: at, Distance: c.fault.distance,
			LacksComma: strings.HasSuffix(message, "comma?"), IsOutdated: python2Syntax().MatchString(message),
		})
	default:
		d.verdict.Checked.Blocks++
		d.verdict.Findings = append(d.verdict.Findings, finding)
	}
}

func (ns *namespace) unbound(at, lost occurrence) {
	ns.free(miss{occurrence: at, lost: lost}, diag.UnboundName, func() (string, []diag.Note) {
		if lost.snippet != nil {
			return explainLoss(at, lost)
		}
		if typed := ns.typeBinding(at.name); typed.snippet != nil {
			return fmt.Sprintf("`%s` is bound only under `if TYPE_CHECKING:`, which never runs; move the binding out of it", at.name),
				[]diag.Note{typed.note("bound here, for type checkers alone")}
		}
		if message, notes := ns.graph.explain(at); message != "" {
			return message, notes
		}
		return fmt.Sprintf("`%s` is not bound %s%s", at.name, ns.anywhere(), ns.hint(at, ns.candidates)), nil
	})
}

func (d *document) anywhere() string {
	if d.Format.Fenced {
		return "on this page"
	}
	return "by any cell"
}

func (ns *namespace) candidates() []string {
	var names []string
	for name, v := range ns.work.variables {
		if v.ever {
			names = append(names, name)
		}
	}
	if ns.graph != nil {
		names = append(names, ns.graph.names()...)
	}
	return names
}

func explainLoss(at, lost occurrence) (string, []diag.Note) {
	why := lost.detail
	switch lost.kind {
	case unbind:
		why = "was deleted " + lost.place(at)
	case reset:
		why = "was deleted by %reset " + lost.place(at)
	case uncatch:
		why = lostWithHandler
	}
	return fmt.Sprintf("`%s` %s", at.name, why), []diag.Note{lost.note("here")}
}

func (ns *namespace) onlyUpdated(at occurrence) {
	ns.free(miss{occurrence: at}, diag.UsedBeforeBound, func() (string, []diag.Note) {
		return fmt.Sprintf("`%s` is updated but never given a first value; assign it before this", at.name), nil
	})
}

func (ns *namespace) tooEarly(m miss) {
	ns.free(m, diag.UsedBeforeBound, func() (string, []diag.Note) {
		notes := []diag.Note{m.later.note("first bound here")}
		message, runs := fmt.Sprintf("`%s` is used before it is bound %s", m.name, m.later.place(m.occurrence)), m.snippet
		if m.call.snippet != nil {
			message += fmt.Sprintf(", since `%s` is called %s", m.call.name, m.call.place(m.occurrence))
			notes, runs = append(notes, m.call.note("called here")), m.call.snippet
		}
		switch {
		case m.is(annotation):
			message += "; before Python 3.14, quote the annotation"
		case m.later.is(imported):
			message += "; move the import up"
		case m.later.snippet == runs:
			message += "; bind it first"
		case ns.Format.Fenced:
			message += "; move that block up"
		default:
			message += "; the notebook works only when run out of order, so move that cell up"
		}
		return message, notes
	})
}

// place says where an occurrence is, for a message about another.
func (s occurrence) place(from occurrence) string {
	at := s.location()
	switch {
	case s.Cell == 0:
		return fmt.Sprintf("on line %d", at.Line)
	case s.snippet == from.snippet && at.CellLine > 0:
		return fmt.Sprintf("on line %d of this cell", at.CellLine)
	case s.snippet == from.snippet:
		return "in this cell"
	}
	return fmt.Sprintf("in cell %d", s.Cell)
}

func (s occurrence) location() diag.Location { return s.Code.Locate(int(s.start), int(s.end)) }

func (s occurrence) note(message string) diag.Note {
	return diag.Note{Location: s.location(), Message: message}
}

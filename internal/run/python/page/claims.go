package page

// A `#>` comment is a claim about what one statement prints. Each write is recorded with the page's
// frames that made it, and so finds its comment even from a loop, or from a function called later.

import (
	"cmp"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/expect"
)

// claims judges a page's `#>` comments, each in the first block that runs its statement.
type claims struct {
	job     *engine.Job
	quoted  bool     // the page follows pytest-examples, so a string under a print is its output
	pending []*claim // in the page's order
}

func newClaims(job *engine.Job) *claims {
	return &claims{job: job, quoted: slices.ContainsFunc(job.Blocks, func(block *notebook.Block) bool {
		return block.Markers.CheckOutput || strings.Contains(block.Code.Value, claimSign+" ")
	})}
}

// add takes a block's claims, and returns the lines of the expressions whose values they may show.
func (cs *claims) add(block *notebook.Block, index int) (shown []int) {
	if block.Markers.IgnoreOutput {
		return nil
	}
	for _, c := range readClaims(block) {
		c.index = index
		cs.pending = append(cs.pending, c)
		if c.expression {
			shown = append(shown, c.first)
		}
	}
	return shown
}

func (cs *claims) waiting() bool { return len(cs.pending) > 0 }

// drop gives up on a block's claims, and reports whether it had any.
func (cs *claims) drop(index int) bool {
	before := len(cs.pending)
	cs.pending = slices.DeleteFunc(cs.pending, func(c *claim) bool { return c.index == index })
	return len(cs.pending) < before
}

// evidence is what was recorded for one claim.
type evidence struct {
	own   []write // by its statement
	above []write // by that, and by the statements between it and the claim before
}

// judge settles the claims that a block's run bears on.
func (cs *claims) judge(result *outcome.Result, index int, reports []report) {
	found := map[*claim]*evidence{}
	for _, c := range cs.pending {
		found[c] = &evidence{}
	}
	for _, r := range reports {
		for _, w := range r.Writes {
			c, own := cs.claimant(w, index)
			if c == nil {
				continue
			}
			found[c].above = append(found[c].above, w)
			if own {
				found[c].own = append(found[c].own, w)
			}
		}
	}
	cs.pending = slices.DeleteFunc(cs.pending, func(c *claim) bool {
		e := found[c]
		if len(e.own) == 0 {
			if c.index == index && result.Error != nil {
				return true // the block stopped short of it
			}
			if c.index != index || c.deferred || !c.expression && (len(e.above) == 0 || !c.agrees(e)) {
				return false
			}
		}
		switch {
		case c.agrees(e):
			result.Compared = true
		case c.quotes != "" && !cs.quoted:
			cs.job.Note("the string at line %d is not what the print above it wrote; if it should be, mark the block `check-output`", c.location().Line)
		case len(e.own) == 0 && c.otherBranchRan(found):
			return false
		case len(e.own) == 0 && c.handles:
			result.Findings = append(result.Findings, diag.Findingf(diag.DidNotRaise, c.location(), "",
				"the page shows what this `except` block prints, but nothing raised its exception; change the example"))
		default:
			result.Compared, result.Mismatches = true, append(result.Mismatches, c.mismatch(e))
		}
		return true
	})
}

// otherBranchRan reports whether another branch of the claim's `if` or `match` ran, and shows its own output.
func (c *claim) otherBranchRan(found map[*claim]*evidence) bool {
	for other, e := range found {
		if other.index == c.index && other.choice == c.choice && other.branch != c.branch && len(e.own) > 0 {
			return true
		}
	}
	return false
}

// claimant returns the claim of the innermost statement that made a write. Failing that, it
// returns the next claim below, since a page may show the output of several statements at once.
func (cs *claims) claimant(w write, index int) (_ *claim, own bool) {
	for _, frame := range w.Stack {
		// Of nested statements, the inner one's claim comes first.
		for _, c := range cs.pending {
			if c.index == frame[0] && c.first <= frame[1] && frame[1] <= c.last {
				return c, true
			}
		}
	}
	if len(w.Stack) > 0 {
		for _, c := range cs.pending {
			if outermost := w.Stack[len(w.Stack)-1]; c.index == index && !c.deferred && outermost[0] == index && outermost[1] < c.first {
				return c, false
			}
		}
	}
	return nil, false
}

func (cs *claims) noteUnjudged() {
	for _, c := range cs.pending {
		cs.job.Note("the expected output at line %d was not compared: no statement above it printed", c.location().Line)
	}
}

func (c *claim) location() diag.Location {
	return c.block.Code.Locate(c.start+len(c.lead), c.start+len(c.lead)+len(claimSign))
}

// got is what a statement printed, or if it printed nothing, its value.
func (e *evidence) got() string {
	return cmp.Or(printed(e.own, outcome.Stdout), printed(e.own, valueStream), printed(e.own, outcome.Stderr))
}

func (c *claim) agrees(e *evidence) bool {
	readings := []string{
		e.got(),
		printed(e.own, outcome.Stdout, outcome.Stderr),
		printed(e.own, outcome.Stdout, valueStream),
		printed(e.above, outcome.Stdout, valueStream),
	}
	// pytest-examples leaves out what a library prints.
	direct := slices.DeleteFunc(slices.Clone(e.own), func(w write) bool { return !w.Direct })
	if text := printed(direct, outcome.Stdout); text != "" {
		readings = append(readings, text)
	}
	if text := printed(e.own, textStream); text != "" && printed(e.own, outcome.Stdout) == "" {
		readings = append(readings, text)
	}
	return slices.ContainsFunc(readings, func(got string) bool {
		got = steady(got)
		return expect.Shows(c.block, steady(c.want), got) || c.quotes != "" && unformatted(steady(c.want)) == unformatted(got)
	})
}

func (c *claim) mismatch(e *evidence) outcome.Mismatch {
	got := e.got()
	// A comment that already shows what the statements above printed goes on showing it.
	if all := printed(e.above, outcome.Stdout, valueStream); len(e.above) > len(e.own) && strings.Count(c.want, "\n") >= strings.Count(all, "\n") {
		got = all
	}
	got = address().ReplaceAllString(expect.TrimLines(got), anyAddress)
	m := outcome.Mismatch{At: c.location(), Want: c.want, Got: got}
	if len(e.own) == 0 {
		m.Got, m.Advice = "", "the statement above it did not run"
		return m
	}
	indented := func(prefix string) string {
		return expect.MapLines(got, func(line string) string { return prefix + line })
	}
	lines := indented(c.indent + claimSign + " ")
	if c.quotes != "" && !strings.Contains(got, c.quotes) && !strings.Contains(got, `\`) {
		lines = c.indent + c.quotes + "\n" + indented(c.indent) + c.indent + c.quotes + "\n"
	}
	if c.lead != c.indent {
		lines = c.lead + strings.TrimPrefix(lines, c.indent)
	}
	m.Fix = expect.Rewrite(c.block.Code, c.start, c.end, expect.Margin(c.block.Code, c.start), lines)
	return m
}

// anyAddress is how pytest-examples writes every object's address.
const anyAddress = "0x0123456789ab>"

var (
	address = lazy.Regexp(`0x[0-9a-f]{8,16}>`)
	flatSet = lazy.Regexp(`\{[^{}:\n]*\}`)
)

// steady removes what pytest-examples does: addresses, and the order of a set.
func steady(text string) string {
	return flatSet().ReplaceAllStringFunc(address().ReplaceAllString(text, anyAddress), func(set string) string {
		items := strings.Split(set[1:len(set)-1], ", ")
		slices.Sort(items)
		return "{" + strings.Join(items, ", ") + "}"
	})
}

// unformatted undoes Black, through which pytest-examples passes a long output.
func unformatted(text string) string {
	text = strings.Join(strings.Fields(text), "")
	return strings.NewReplacer(",)", ")", ",]", "]", ",}", "}", `"`, "'", "e+", "e").Replace(text)
}

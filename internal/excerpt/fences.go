package excerpt

import (
	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
)

var (
	startsCommand = lazy.Regexp(`\A(?:\s*#.*\n)*\s*(python3?|pip3?|uvx?|conda|poetry|pytest|uvicorn|gunicorn|jupyter|cd|curl|docker|git|sudo|apt(?:-get)?|brew|tox|nox|npm|go (?:run|get|install|test|build|generate|mod|vet)) +[\w./"'-]`)
	fenceMarks    = lazy.Regexp("(?m)^[ \t]*(```+)[ \t]*$")
)

// FenceFault returns the finding for a block that does not parse because of its fence, and so is no excerpt:
// it opens with a well-known program and no prompt, or it runs on past the marks that were to close it.
func (p *Page) FenceFault(block *notebook.Block, isBroken bool, firstFault func(string) int) *diag.Finding {
	if !isBroken || !p.Allows(block) || block.IPython || block.Markers.Fragment || block.Language.IsTranscript() {
		return nil
	}
	code := block.Code
	if at := startsCommand().FindStringSubmatchIndex(code.Value); at != nil {
		return new(diag.Findingf(diag.SyntaxError, code.Locate(at[2], at[3]), "", "this is a shell command; change the block's language to `sh`"))
	}
	if at := fenceMarks().FindStringSubmatchIndex(code.Value); at != nil && at[0] > 0 && !isFromOtherFile(block) && firstFault(code.Value[:at[0]]) < 0 {
		return new(diag.Findingf(diag.SyntaxError, code.Locate(at[2], at[3]), "", "these marks do not close the fence; give them its length and its indentation"))
	}
	return nil
}

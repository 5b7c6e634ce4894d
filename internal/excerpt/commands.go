package excerpt

import (
	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/notebook"
)

var startsCommand = lazy.Regexp(`\A(?:\s*#.*\n)*\s*(python3?|pip3?|uvx?|conda|poetry|pytest|uvicorn|gunicorn|jupyter|cd|curl|docker|git|sudo|apt(?:-get)?|brew|tox|nox|npm|go (?:run|get|install|test|build)) +[\w./"'-]`)

// IsCommand reports whether a fence that does not parse opens with a well-known program, and no prompt.
// That is no excerpt, but a fence with the wrong language.
func IsCommand(block *notebook.Block) bool {
	return !block.IPython && !block.Markers.Fragment && !block.Language.IsTranscript() && startsCommand().MatchString(block.Code.Value)
}

// WrongLanguage returns the finding for a block that IsCommand.
func WrongLanguage(block *notebook.Block) diag.Finding {
	at := startsCommand().FindStringSubmatchIndex(block.Code.Value)
	return diag.Findingf(diag.SyntaxError, block.Code.Locate(at[2], at[3]), "", "this is a shell command; change the block's language to `sh`")
}

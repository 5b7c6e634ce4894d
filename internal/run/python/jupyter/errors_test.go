package jupyter

import (
	"fmt"
	"testing"

	"github.com/tidwall/gjson"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/plainjson"
	"nbcheck/internal/source"
)

// The messages are what IJulia 1.34 and IRkernel 1.3 send, shortened.
func TestErrorsOfOtherKernels(t *testing.T) {
	const juliaEnd = "\n [9] eval(m::Module, e::Any)\n   @ Core ./boot.jl:489"
	for _, c := range []struct {
		language                 notebook.Language
		code, value, trace, want string
	}{
		{notebook.Julia, "y = 1\n\nf(y)", "UndefVarError: `z` not defined", "\nStacktrace:\n   @ Main ./\x1b[4mIn[3]:2\x1b[24m\n   @ \x1b[4mIn[5]:3" + juliaEnd,
			"3 UndefVarError: `z` not defined|Stacktrace:\n   @ Main ./In[3]:2\n   @ In[5]:3"},
		{notebook.Julia, "a\nsqrt(-1)", "DomainError with -1.0", "   @ In[5]:2", "2 DomainError: with -1.0|@ In[5]:2"},
		{notebook.Julia, "a\nb +*", "ParseError:\n# Error @ In[5]:2:4", "", "2 ParseError: # Error @ In[5]:2:4|"},
		{notebook.Julia, "@brew", "LoadError: UndefVarError: `@brew`\nin expression starting at In[5]:1", "", "1 UndefVarError: `@brew`\nin expression starting at In[5]:1|"},
		{notebook.Julia, `error("no tea")`, "no tea", "   @ In[55]:7", "0 ErrorException: no tea|@ In[55]:7"},

		{notebook.R, "# mugs\nmugs2 <- 1\nmugs + 1", "Error: object 'mugs' not found\n", "Traceback:\n", "3 Error: object 'mugs' not found|"},
		{notebook.R, "a\nbase::log(\n  'a')", "Error in base::log(\"a\"): no number\n", "Traceback:\n", "2 Error: no number (in base::log(\"a\"))|"},
		{notebook.R, "f(1)\nf(1)", "Error in f(1): twice\n", "Traceback:\n", "0 Error: twice (in f(1))|"},
		{notebook.R, "a\n\nstop('no tea')", "Error: no tea\n", "Traceback:\n\n1. .handleSimpleError(function (cnd)\n . {", "3 Error: no tea|"},
		{notebook.R, "a\ng(1,2)", "Error in h(): deep\n", "Traceback:\n\n1. g(1, \n .     2)", "2 Error: deep (in h())|Traceback:\n\n1. g(1, \n .     2)"},
		{notebook.R, "a\nf(", "Error in parse(text = input): <text>:3:0: unexpected end\n", "Traceback:\n", "2 Error: <text>:3:0: unexpected end|"},
	} {
		name := map[notebook.Language]string{notebook.Julia: "LoadError", notebook.R: "ERROR"}[c.language]
		content := fmt.Sprintf(`{"ename": %q, "evalue": %s, "traceback": [%[2]s, %s]}`, name, plainjson.Quote(c.value), plainjson.Quote(c.trace))
		failed := cell{count: 5, result: &outcome.Result{Block: &notebook.Block{Language: c.language, Code: source.File("/a", c.code)}}}
		failed.noteError(message{content: gjson.Parse(content)}, true)
		raised := failed.result.Error
		if got := fmt.Sprint(raised.At.Line, " ", raised.Line(), "|", raised.Detail); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

package run

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"nbcheck/internal/notebook"
	"nbcheck/internal/outcome"
	"nbcheck/internal/run/python/requirement"
)

// unmetHeader says why a document's Python is not what a header asks for, or returns "". Without
// any Python, it is for the engine to say so.
func (r *Runner) unmetHeader(ctx context.Context, doc *notebook.Document, text string, versions func() outcome.Versions) string {
	if text == "" {
		return ""
	}
	header, err := requirement.ParseHeader(text)
	if err != nil {
		return fmt.Sprintf("its inline `script` metadata cannot be read (%v); correct it", err)
	}
	installed := versions()
	if installed["Python"] == "" {
		return ""
	}
	var faults []string
	if !requirement.Allows(header.Python, installed["Python"]) {
		faults = append(faults, fmt.Sprintf("Python is %s, not %s", installed["Python"], header.Python))
	}
	for _, dependency := range header.Dependencies {
		needed := requirement.Parse(dependency)
		fault := needed.Unmet(installed)
		// A checkout on sys.path has no metadata, and will do where any version would.
		module := question{"module:" + strings.ReplaceAll(needed.Name, "-", "_"), filepath.Dir(doc.Path), r.pythonOf(ctx, doc)}
		if fault != "" && (needed.Specifiers != "" || r.lack(ctx, module) != "") {
			faults = append(faults, fault)
		}
	}
	if faults == nil {
		return ""
	}
	return "its inline dependencies are not met: " + strings.Join(faults, "; ") + "; pass --inline-deps, or --python with an environment that has them"
}

// inlineExclusion leaves out the Python of a document whose inline dependencies are not met.
func (r *Runner) inlineExclusion(ctx context.Context, doc *notebook.Document) func(*notebook.Block) *outcome.Result {
	versions := sync.OnceValue(func() outcome.Versions { return r.Installed(ctx, doc) })
	whole := sync.OnceValue(func() string { return r.unmetHeader(ctx, doc, requirement.HeaderOf(doc), versions) })
	return func(block *notebook.Block) *outcome.Result {
		reason := ""
		if !doc.Format.Fenced {
			reason = whole()
		} else if block.Language == notebook.Python { // each example has its own
			reason = r.unmetHeader(ctx, doc, requirement.HeaderText(block.Code.Value), versions)
		}
		if reason == "" {
			return nil
		}
		return &outcome.Result{Block: block, Status: outcome.Unverified, Missing: "dependencies", Reason: reason}
	}
}

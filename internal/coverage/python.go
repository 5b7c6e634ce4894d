package coverage

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/python/host"
	"nbcheck/internal/sandbox"
)

//go:embed py/nbcheck_report.py
var reportSource string

const reportFolder = "pyreport"

// Python is coverage.py's verdict on the measurements.
type Python struct {
	files []File

	Unchecked []diag.Unchecked // source that it could not count

	Data     []byte            // the data file
	DataName string            // what the project calls pytest's, from its root
	HTML     map[string][]byte // by name
}

// NeedsPython reports whether there is Python source, and documents that could have run it.
func (s *Source) NeedsPython(docs []*Document) bool {
	return slices.ContainsFunc(docs, func(doc *Document) bool { return len(doc.Python) > 0 || s.anyPython && doc.Cells.Covered > 0 })
}

// JudgePython runs coverage.py's reporters. They read the project's settings, which can name
// plug-ins, so they run confined.
func (s *Source) JudgePython(ctx context.Context, pythons *host.Host, docs []*Document, html bool) (*Python, error) {
	python, err := pythons.Interpreter(ctx)
	if err != nil {
		return nil, err
	}
	workspace, err := pythons.Box.Workspace(sandbox.WorkspaceOptions{Name: "coverage"})
	if err != nil {
		return nil, err
	}
	defer workspace.Close()

	documents, branch := map[string]any{}, false
	for _, doc := range docs {
		branch = branch || doc.Branch
		if len(doc.Python) > 0 {
			documents[doc.Path] = doc.Python
		}
	}
	_, exchange := workspace.Exchange()
	request, err := json.Marshal(map[string]any{
		"folder": filepath.Join(exchange, reportFolder), "root": s.root, "rcfile": s.rcfile, "html": html, "branch": branch,
		"documents": documents, "source": s.files, "packages": s.packages, "notebooks": s.notebooks, "tools": s.tools,
	})
	if err != nil {
		return nil, err
	}
	_, err = workspace.Run(ctx, 0, sandbox.Command{Path: python.Path, Args: []string{"-c", reportSource}, Env: python.Env(), Stdin: bytes.NewReader(request)})
	if err != nil {
		return nil, fmt.Errorf("coverage.py %w", err)
	}

	written, err := engine.TakeFiles(workspace, reportFolder, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	return s.readVerdict(written)
}

// readVerdict takes the files that py/nbcheck_report.py wrote.
func (s *Source) readVerdict(written map[string][]byte) (*Python, error) {
	var verdict struct {
		DataName          string `json:"data_name"`
		Files             []File
		Pages             map[string]string
		Unknown, Unparsed []string
	}
	if err := json.Unmarshal(written["verdict.json"], &verdict); err != nil {
		return nil, fmt.Errorf("cannot read coverage.py's verdict: %w", err)
	}
	result := &Python{files: verdict.Files, Data: written["data"], DataName: verdict.DataName, HTML: map[string][]byte{}}
	for name, content := range written {
		if page, isPage := strings.CutPrefix(name, "html/"); isPage {
			result.HTML[page] = content
		}
	}
	for _, name := range verdict.Unknown {
		result.Unchecked = append(result.Unchecked, diag.Unchecked{
			What: "package", Reason: "coverage.py's `source` names `" + name + "`, which is not in the project", Count: 1, Strict: true,
		})
	}
	for _, path := range verdict.Unparsed {
		result.Unchecked = append(result.Unchecked, diag.Unchecked{
			What: "source file", Reason: "coverage.py cannot parse it; mend it, or add it to `omit`",
			Count: 1, Path: filepath.Join(s.project.Root, path), Strict: true,
		})
	}
	for i, file := range result.files {
		if page := verdict.Pages[file.Path]; result.HTML[page] != nil {
			result.files[i].Page = page
		}
	}
	return result, nil
}

package coverage

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/run/pyhost"
	"nbcheck/internal/sandbox"
)

//go:embed py/nbcheck_report.py
var reportSource string

const reportFolder = "pyreport"

// Python is coverage.py's verdict on the measurements.
type Python struct {
	files []File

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
func (s *Source) JudgePython(ctx context.Context, host *pyhost.Host, docs []*Document, html bool) (*Python, error) {
	python, err := host.Interpreter(ctx)
	if err != nil {
		return nil, err
	}
	room, err := host.Box.Room(sandbox.RoomOptions{Name: "coverage"})
	if err != nil {
		return nil, err
	}
	defer room.Close()

	type measured struct {
		Path  string              `json:"path"`
		Files map[string][][2]int `json:"files"`
	}
	documents, branch := []measured{}, false
	for _, doc := range docs {
		if branch = branch || doc.Branch; len(doc.Python) > 0 {
			documents = append(documents, measured{doc.Path, doc.Python})
		}
	}
	_, exchange := room.Exchange()
	request, err := json.Marshal(map[string]any{
		"folder": filepath.Join(exchange, reportFolder), "root": s.project.Root, "html": html, "branch": branch,
		"documents": documents, "source": s.files, "packages": s.packages, "notebooks": s.notebooks,
	})
	if err != nil {
		return nil, err
	}
	var complaint bytes.Buffer
	process, err := room.Start(sandbox.Command{
		Path: python.Path, Args: []string{"-c", reportSource}, Env: python.Env(), Stdin: bytes.NewReader(request), Stderr: &complaint,
	})
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, process.Kill)()
	if exit := process.Wait(); exit != (sandbox.Exit{}) {
		lines := strings.Split(strings.TrimSpace(room.Outside(complaint.String())), "\n")
		return nil, fmt.Errorf("coverage.py %s: %s", exit, lines[len(lines)-1])
	}

	written, err := takeFiles(room, reportFolder, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	result := &Python{Data: written["data"], DataName: string(written["data-name"]), HTML: map[string][]byte{}}
	for name, content := range written {
		if page, isPage := strings.CutPrefix(name, "html/"); isPage {
			result.HTML[page] = content
		}
	}
	if report := written["report.json"]; report != nil {
		result.files, err = readPythonReport(report, docs)
	}
	return result, err
}

func readPythonReport(content []byte, docs []*Document) ([]File, error) {
	var report struct {
		Files map[string]struct {
			File
			Summary struct {
				Statements      int `json:"num_statements"`
				Covered         int `json:"covered_lines"`
				Branches        int `json:"num_branches"`
				CoveredBranches int `json:"covered_branches"`
			}
		}
	}
	if err := json.Unmarshal(content, &report); err != nil {
		return nil, fmt.Errorf("cannot read coverage.py's report: %w", err)
	}
	var files []File
	for _, path := range slices.Sorted(maps.Keys(report.Files)) {
		file := report.Files[path].File
		file.Path, file.Language, file.Count, file.ReachedBy = path, "python", Count(report.Files[path].Summary), []string{}
		for _, doc := range docs {
			if len(doc.Python[path]) > 0 {
				file.ReachedBy = append(file.ReachedBy, doc.Path)
			}
		}
		files = append(files, file)
	}
	return files, nil
}

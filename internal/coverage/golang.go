package coverage

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/cover"
)

// GoProfile is what one page ran of its module.
type GoProfile struct {
	Dir    string `json:"dir"`
	Module string `json:"module"`
	Text   string `json:"text"` // in the format of Go's cover tool
}

// JoinGoProfiles returns one profile of all pages, for `go tool cover`. Its readers add up repeated blocks.
func JoinGoProfiles(docs []*Document) string {
	var lines []string
	for _, doc := range docs {
		if doc.Go != nil {
			_, blocks, _ := strings.Cut(doc.Go.Text, "\n")
			lines = slices.AppendSeq(lines, strings.Lines(blocks))
			slices.Sort(lines)
			lines = slices.Compact(lines)
		}
	}
	return "mode: set\n" + strings.Join(lines, "")
}

func goFiles(docs []*Document) ([]File, error) {
	paths, reachedBy := map[string]string{}, map[string][]string{} // by the profile's name for a file
	for _, doc := range docs {
		if doc.Go == nil {
			continue
		}
		profiles, err := cover.ParseProfilesFromReader(strings.NewReader(doc.Go.Text))
		if err != nil {
			return nil, fmt.Errorf("%s: cannot read its Go profile: %w", doc.Path, err)
		}
		for _, profile := range profiles {
			paths[profile.FileName] = path.Join(doc.Go.Dir, strings.TrimPrefix(profile.FileName, doc.Go.Module))
			if slices.ContainsFunc(profile.Blocks, func(block cover.ProfileBlock) bool { return block.Count > 0 }) {
				reachedBy[profile.FileName] = append(reachedBy[profile.FileName], doc.Path)
			}
		}
	}

	profiles, err := cover.ParseProfilesFromReader(strings.NewReader(JoinGoProfiles(docs)))
	var files []File
	for _, profile := range profiles {
		file := goFile(profile.Blocks)
		file.Path, file.ReachedBy = paths[profile.FileName], append([]string{}, reachedBy[profile.FileName]...)
		files = append(files, file)
	}
	return files, err
}

// goFile counts statements as Go does. A line that blocks share is executed if any of them ran.
func goFile(blocks []cover.ProfileBlock) File {
	file, ran := File{Language: "go", Executed: []int{}, Missing: []int{}}, map[int]bool{}
	for _, block := range blocks {
		file.Statements += block.NumStmt
		if block.Count > 0 {
			file.Covered += block.NumStmt
		}
		for line := block.StartLine; line <= block.EndLine && block.NumStmt > 0; line++ {
			ran[line] = ran[line] || block.Count > 0
		}
	}
	for _, line := range slices.Sorted(maps.Keys(ran)) {
		if ran[line] {
			file.Executed = append(file.Executed, line)
		} else {
			file.Missing = append(file.Missing, line)
		}
	}
	return file
}

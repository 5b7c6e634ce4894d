package snapshot

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"iter"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
	"nbcheck/internal/object"
)

// This file identifies what outputs come from: a block's code, a document's, and its inputs.

// keyOf passes over blank lines and comment lines, so that a block stays itself when it gets a marker.
func keyOf(block *notebook.Block) string { return keyOfLines(block.CodeLines()) }

// releasedKeyOf is the key in baselines of the first release, which took any line that starts as
// a comment does for one, even within a string.
func releasedKeyOf(block *notebook.Block) string {
	return keyOfLines(slices.Values(slices.DeleteFunc(slices.Collect(strings.Lines(block.Code.Value)), func(line string) bool {
		code := strings.TrimSpace(line)
		return code == "" || code[0] == '#' || strings.HasPrefix(code, "//")
	})))
}

func keyOfLines(lines iter.Seq[string]) string {
	digest := sha256.New()
	for line := range lines {
		fmt.Fprintln(digest, strings.TrimRight(line, " \t\n"))
	}
	return fmt.Sprintf("%.6x", digest.Sum(nil))
}

// CodeDigest identifies a document's code, whatever its prose and its saved outputs.
func CodeDigest(doc *notebook.Document) string { return codeDigest(doc, keyOf) }

func codeDigest(doc *notebook.Document, key func(*notebook.Block) string) string {
	if doc.Format.Rendered {
		return object.Digest(object.WithLineFeeds([]byte(doc.File.Value)))
	}
	var code []byte
	for _, block := range doc.Blocks {
		code = fmt.Appendln(code, key(block), block.Markers.Skip || block.Markers.NoRun, block.Markers.IgnoreOutput)
	}
	return object.Digest(code)
}

// GivenDigest identifies the values that a document is given from outside. It is empty if there are none.
func GivenDigest(doc *notebook.Document, variables []string, python config.Python) string {
	if len(doc.Settings.Parameters)+len(variables)+len(python.Setup) == 0 && python.Seed == nil {
		return ""
	}
	encoded, _ := json.Marshal([]any{doc.Settings.Parameters, variables, python.Setup, python.Seed}) // only strings and a number
	return object.Digest(encoded)
}

// Inputs finds and digests the files that documents declare, each once.
type Inputs struct {
	project fs.FS
	own     []string // the folders that no output depends on
	matches map[string][]string
	digests map[string][]byte
}

// NewInputs reads nothing yet.
func NewInputs(cfg *config.Config) *Inputs {
	return &Inputs{
		project: os.DirFS(cfg.Root), own: []string{cfg.Snapshot.Folder(), ".nbcheck", ".git", "**/__pycache__"},
		matches: map[string][]string{}, digests: map[string][]byte{},
	}
}

// IsOwn reports whether a path is that of a baseline, a slot or a cache.
func (in *Inputs) IsOwn(name string) bool { return config.Matches(in.own, name) }

// Files lists the files that a glob matches, or that are in a folder that it matches.
func (in *Inputs) Files(glob string) []string {
	if _, known := in.matches[glob]; !known {
		var files []string
		for _, pattern := range config.Patterns(glob) {
			// Config has checked the pattern, and a folder that cannot be read matches nothing.
			found, _ := doublestar.Glob(in.project, path.Clean(pattern), doublestar.WithFilesOnly())
			files = append(files, slices.DeleteFunc(found, in.IsOwn)...)
		}
		in.matches[glob] = files
	}
	return in.matches[glob]
}

// Digest identifies the names and contents of a document's inputs. It is empty if none are declared.
func (in *Inputs) Digest(doc *notebook.Document) (string, error) {
	if len(doc.Settings.Inputs) == 0 {
		return "", nil
	}
	var names []string
	for _, glob := range doc.Settings.Inputs {
		names = append(names, in.Files(glob)...)
	}
	slices.Sort(names)
	var listing []byte
	for _, name := range slices.Compact(names) {
		if err := in.read(name); err != nil {
			return "", fmt.Errorf("an input of %s: %w", doc.Path, err)
		}
		listing = fmt.Appendf(listing, "%x  %s\n", in.digests[name], name)
	}
	return object.Digest(listing), nil
}

// ShortDigest identifies the content of one of the project's files. It is empty if there is no such file.
func (in *Inputs) ShortDigest(name string) string {
	if in.read(name) != nil {
		return ""
	}
	return fmt.Sprintf("%.6x", in.digests[name])
}

func (in *Inputs) read(name string) error {
	if info, err := fs.Stat(in.project, name); err != nil || !info.Mode().IsRegular() || in.digests[name] != nil {
		return err
	}
	file, err := in.project.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	digest := sha256.New()
	err = copyAsCommitted(digest, bufio.NewReaderSize(file, 64<<10))
	in.digests[name] = digest.Sum(nil)
	return err
}

// copyAsCommitted undoes the line ends that git gives a text file, which it knows by having no NUL at its start.
func copyAsCommitted(to hash.Hash, from *bufio.Reader) error {
	const sniffed = 8000
	if start, _ := from.Peek(sniffed); bytes.IndexByte(start, 0) >= 0 { // a fault in reading comes again below
		_, err := from.WriteTo(to)
		return err
	}
	for {
		piece, err := from.ReadSlice('\r')
		to.Write(bytes.TrimSuffix(piece, []byte("\r")))
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err == nil:
			if next, _ := from.Peek(1); string(next) != "\n" {
				to.Write([]byte("\r"))
			}
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

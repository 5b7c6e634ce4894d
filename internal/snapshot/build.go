package snapshot

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"nbcheck/internal/compare"
	"nbcheck/internal/config"
	"nbcheck/internal/normal"
	"nbcheck/internal/notebook"
	"nbcheck/internal/object"
	"nbcheck/internal/outcome"
	"nbcheck/internal/secret"
)

// Builder makes and compares snapshots under one project's rules.
type Builder struct {
	settings config.SnapshotRules
	rules    *normal.Rules
	secrets  *secret.Set

	root, resolvedRoot string
}

// NewBuilder compiles a project's rules. The secrets are never stored.
func NewBuilder(cfg *config.Config, secrets *secret.Set) (*Builder, error) {
	rules, err := normal.Compile(cfg.Snapshot.Rules, os.DirFS(cfg.Root))
	if err != nil {
		return nil, err
	}
	resolved, err := filepath.EvalSymlinks(cfg.Root)
	return &Builder{settings: cfg.Snapshot.Rules, rules: rules, secrets: secrets, root: cfg.Root, resolvedRoot: resolved}, err
}

// RulesDigest identifies the rules that shape a page.
func (b *Builder) RulesDigest() string { return b.rules.Digest() }

// Build normalises raw outputs, with the markers and tolerances that the document has now.
func (b *Builder) Build(raw *Raw, doc *notebook.Document) (*Snapshot, error) {
	s := &Snapshot{Objects: raw.Objects}
	rules := b.rulesFor(doc)
	for i, block := range blocksOf(raw, doc) {
		given := raw.Entries[i]
		entry := &Entry{Key: given.Key, State: given.State, Block: block}
		var markers notebook.Markers
		if block != nil {
			markers = block.Markers
		}
		entry.Tolerance = compare.Tolerance{
			Relative: *cmp.Or(markers.Rtol, doc.Settings.Rtol, b.settings.Rtol, new(compare.LastDigits)),
			Absolute: *cmp.Or(markers.Atol, doc.Settings.Atol, b.settings.Atol, new(0.0)),
		}
		if markers.IgnoreOutput {
			entry.State = Ignored
		} else if err := entry.fill(given.Outputs, rules.New(s.Objects), s.Objects); err != nil {
			return nil, fmt.Errorf("%s: %w", doc.Path, err)
		}
		s.Entries = append(s.Entries, entry)
	}
	return s, nil
}

func (b *Builder) rulesFor(doc *notebook.Document) *normal.Rules {
	if doc.Format.Rendered {
		return b.rules.For("", doc.File.Value)
	}
	var code strings.Builder
	for _, block := range doc.Blocks {
		code.WriteString(block.Code.Value + "\n")
	}
	return b.rules.For(code.String(), "")
}

// blocksOf finds the block of each raw entry: by its code, or else by its place.
func blocksOf(raw *Raw, doc *notebook.Document) []*notebook.Block {
	var recorded, present []string
	for _, entry := range raw.Entries {
		if entry.Key != pageKey && !strings.HasPrefix(entry.Key, fileKey) {
			recorded = append(recorded, entry.Key)
		}
	}
	byKey := map[string][]*notebook.Block{}
	for _, block := range doc.Blocks {
		key := keyOf(block)
		present, byKey[key] = append(present, key), append(byKey[key], block)
	}
	blocks := make([]*notebook.Block, len(raw.Entries))
	for _, gap := range compare.Align(recorded, present) {
		copy(blocks[gap.OldStart:gap.OldEnd], doc.Blocks[gap.NewStart:gap.NewEnd])
	}
	for i, key := range recorded {
		if same := byKey[key]; len(same) > 0 {
			blocks[i], byKey[key] = same[0], same[1:]
		}
	}
	return blocks
}

func (c *Entry) fill(outputs []outcome.Output, n *normal.Normaliser, objects object.Set) error {
	rules, err := compileNbreg(c.Block)
	for i, output := range outputs {
		switch output.Type {
		case outcome.Stream:
			if rules.apply(n, i, "text") {
				text := n.Text(output.Text)
				if c.Block != nil && c.Block.Language == notebook.Go {
					text = n.GoPointers(text, c.Block.Code.Value)
				}
				c.add(Output{Type: output.Name, Text: text})
			}
		case outcome.ErrorOutput:
			if rules.apply(n, i, "evalue") {
				c.add(Output{Type: string(output.Type), Text: n.Text(output.ErrorName + ": " + output.ErrorValue)})
			}
		default:
			first := len(c.Outputs)
			for _, mime := range slices.SortedFunc(maps.Keys(output.Data), byRichness) {
				if rules.apply(n, i, "data/"+mime) {
					form := represent(n, objects, c, mime, output.Data[mime])
					form.Alternative = len(c.Outputs) > first
					c.add(form)
				}
			}
		}
	}
	return errors.Join(err, n.Err())
}

// add leaves out what the rules have emptied. An empty file is still a file.
func (c *Entry) add(output Output) {
	if output.Text != "" || c.File() != "" {
		c.Outputs = append(c.Outputs, output)
	}
}

// represent normalises one form of an output in the way that suits its type.
func represent(n *normal.Normaliser, objects object.Set, entry *Entry, mime string, data json.RawMessage) Output {
	value := gjson.ParseBytes(data)
	output, isFile := Output{Type: mime}, entry.Key == pageKey || entry.File() != ""
	switch text := value.Str; {
	case objects[text] != nil && object.IsImage(text):
		output.Text, output.Markup = `<img src="`+text+`">`, true
	case objects[text] != nil:
		output.Text, output.Markup = `<a href="`+text+`">`+html.EscapeString(mime)+`</a>`, true
	case value.Type != gjson.String:
		output.Text = n.JSON(value.Raw)
	case mime == htmlType && isFile:
		output.Text, output.Markup = n.Page(text), true
	case mime == htmlType || mime == svgType:
		output.Text, output.Markup = n.HTML(text), true
	case isScript(mime):
		output.Text = n.Script(text)
	case outcome.IsJSON(mime):
		output.Text = n.JSON(text)
	case isFile:
		output.Text = n.File(text)
	default:
		output.Text = n.Text(text)
	}
	return output
}

package markdown

import (
	"slices"
	"strings"

	"nbcheck/internal/markdown/scan"

	emoji "github.com/yuin/goldmark-emoji/definition"
)

// iconSets are those that Material for MkDocs and Zensical bundle, as in :material-check:.
var iconSets = []string{"fontawesome", "lucide", "material", "octicons", "simple"}

// withoutEmoji drops each :name: that pymdownx.emoji turns into a picture.
func (s *scanner) withoutEmoji(text string) string {
	var b strings.Builder
	copied := 0
	for at := strings.IndexByte(text, ':'); at >= 0; at = scan.IndexFrom(text, at+1, ":") {
		end := scan.NameEnd(text, at+1, "_+-")
		if end == at+1 || scan.ByteAt(text, end) != ':' {
			continue
		}
		apart := !joins(scan.ByteAt(text, at-1)) && !joins(scan.ByteAt(text, end+1)) || at == copied && at > 0
		if s.isEmoji(text[at+1:end], apart) {
			b.WriteString(text[copied:at])
			copied = end + 1
		}
		at = end
	}
	return b.String() + text[copied:]
}

// joins reports whether a colon beside c is part of a word, as in 10:30:45 or std::vector::size.
func joins(c byte) bool { return scan.IsLetter(c) || scan.IsDigit(c) || c == '_' || c == ':' }

// isEmoji is sure of GitHub's names and of the bundled icons. A site's index may have more, so any
// other name that stands apart leaves the page's ids in doubt.
func (s *scanner) isEmoji(name string, apart bool) bool {
	const emojiOne, firstAfterEmojiOne = "pymdownx.emoji.emojione", 0x1F900
	index := Option(s.Dialect, "pymdownx.emoji", "emoji_index", PythonObject{Name: emojiOne}).Name
	if known, found := emoji.Github().Get(name); found && (index != emojiOne || known.Unicode[0] < firstAfterEmojiOne) {
		return true
	}
	if set, _, hyphenated := strings.Cut(name, "-"); hyphenated && slices.Contains(iconSets, set) {
		return !strings.HasPrefix(index, "pymdownx.")
	}
	if apart && s.ID == "" {
		s.NoteGenerated("a heading has a :name: that may be an emoji")
	}
	return apart
}

package bilingual

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/lazy"
	"nbcheck/internal/markdown"
	"nbcheck/internal/source"
)

// stamp is a translation's record of the version of its source that it was made from.
type stamp struct {
	key, value string
	at         diag.Location
}

// stampLine is matched against the text, since YAML would read a hash such as 0123e45 as a number.
var stampLine = lazy.Regexp(`(?m)(?:^|[\s{,.])"?(default_lang_commit|source_commit|i18n_source_sha|source_sha|source_hash)"?[ \t]*[:=][ \t]*["']?([^\s"',}#]+)`)

func stampOf(page *markdown.Page) stamp {
	matter := page.Text.Value[:page.Body]
	match := stampLine().FindStringSubmatchIndex(matter)
	if match == nil {
		return stamp{}
	}
	return stamp{strings.Clone(matter[match[2]:match[3]]), strings.Clone(matter[match[4]:match[5]]), page.Text.Locate(match[4], match[5])}
}

// history compares source pages with their earlier versions.
type history struct{ root string }

// changedSince reports whether a page's body differs from the version that a stamp names, or says
// why that cannot be known. Dates would not do: one commit that reformats every page resets them.
func (h history) changedSince(s stamp, file string) (changed bool, doubt string) {
	value := strings.TrimPrefix(strings.ToLower(s.value), "sha256:")
	if len(value) < len("1a2b3c4") || strings.Trim(value, "0123456789abcdef") != "" {
		return false, "its value is neither a commit nor a hash"
	}
	current, err := os.ReadFile(filepath.Join(h.root, filepath.FromSlash(file)))
	if err != nil {
		return false, "the source cannot be read"
	}
	isCommit := strings.HasSuffix(s.key, "_commit")
	if !isCommit && slices.ContainsFunc(hashesOf(string(current)), func(hash string) bool { return strings.HasPrefix(hash, value) }) {
		return false, ""
	}
	// The value names a commit, or else may be git's own name for the file's old content.
	for _, object := range []string{value + ":./" + file, value} {
		if old, err := h.git("cat-file", "blob", object); err == nil {
			return !slices.Equal(strings.Fields(body(old)), strings.Fields(body(string(current)))), ""
		}
	}
	if _, err := h.git("cat-file", "commit", value); err == nil {
		return false, "the source had another path in its commit"
	}
	// Forty digits may name a commit that a shallow clone lacks, whatever the key is called.
	if shallow, _ := h.git("rev-parse", "--is-shallow-repository"); isCommit || len(value) <= 2*sha1.Size && strings.TrimSpace(shallow) == "true" {
		return false, "git cannot show its commit; fetch the whole history"
	}
	return true, ""
}

func (h history) git(arguments ...string) (string, error) {
	command := exec.Command("git", arguments...)
	command.Dir = h.root
	command.Env = append(os.Environ(), "GIT_NO_LAZY_FETCH=1") // a partial clone would go to the network
	output, err := command.Output()
	return string(output), err
}

// body is a page without its front matter, with plain line ends.
func body(content string) string {
	page := markdown.Parse(source.File("", content), nil)
	return page.Text.Value[page.Body:]
}

// hashesOf lists the hashes by which projects name a page's content: of the file or of its body,
// by the usual algorithms and by git's.
func hashesOf(content string) []string {
	plain, text := strings.ReplaceAll(content, "\r\n", "\n"), body(content)
	var hashes []string
	for _, part := range []string{content, plain, text, strings.TrimLeft(text, "\n"), strings.TrimSpace(text), fmt.Sprintf("blob %d\x00%s", len(plain), plain)} {
		long, short, oldest := sha256.Sum256([]byte(part)), sha1.Sum([]byte(part)), md5.Sum([]byte(part))
		hashes = append(hashes, hex.EncodeToString(long[:]), hex.EncodeToString(short[:]), hex.EncodeToString(oldest[:]))
	}
	return hashes
}

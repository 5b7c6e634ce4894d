package bilingual

import (
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"nbcheck/internal/diag"
	"nbcheck/internal/disk"
	"nbcheck/internal/git"
	"nbcheck/internal/include"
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

func stampOf(matter *source.Text) stamp {
	if matter == nil {
		return stamp{}
	}
	match := stampLine().FindStringSubmatchIndex(matter.Value)
	if match == nil {
		return stamp{}
	}
	return stamp{strings.Clone(matter.Value[match[2]:match[3]]), strings.Clone(matter.Value[match[4]:match[5]]), matter.Locate(match[4], match[5])}
}

// changedSince reports whether a page's body differs from the version that a stamp names, or says
// why that cannot be known. Dates would not do: one commit that reformats every page resets them.
func changedSince(root string, s stamp, file string) (changed bool, unchecked string) {
	value := strings.TrimPrefix(strings.ToLower(s.value), "sha256:")
	if len(value) < len("1a2b3c4") || strings.Trim(value, "0123456789abcdef") != "" {
		return false, "its value is neither a commit nor a hash"
	}
	current, err := disk.ReadFile(filepath.Join(root, filepath.FromSlash(file)), include.MaxSize)
	if err != nil {
		return false, "the source cannot be read"
	}
	isCommit := strings.HasSuffix(s.key, "_commit")
	if !isCommit && slices.ContainsFunc(hashesOf(current), func(hash string) bool { return strings.HasPrefix(hash, value) }) {
		return false, ""
	}
	ctx, repo := context.Background(), git.Repo{Dir: root, Offline: true}
	// The value names a commit, or else may be git's own name for the file's old content.
	for _, object := range []string{value + ":./" + file, value} {
		if old, err := repo.Blob(ctx, object); err == nil {
			return !slices.Equal(strings.Fields(body(old)), strings.Fields(body(current))), ""
		}
	}
	if _, err := repo.Commit(ctx, value); err == nil {
		return false, "the source had another path in its commit"
	}
	// Forty digits may name a commit that a shallow clone lacks, whatever the key is called.
	if isCommit || len(value) <= 2*sha1.Size && repo.IsShallow(ctx) {
		return false, "git cannot show its commit; fetch the whole history"
	}
	return true, ""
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

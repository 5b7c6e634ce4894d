package cli

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"

	"nbcheck/internal/testenv"
)

// fakeBucket is an S3 service that gives two keys a page, and wants a signature for every write.
type fakeBucket struct {
	t       *testing.T
	backend *s3mem.Backend
	url     string

	mu             sync.Mutex
	refused        string // uploads whose key ends so
	writes, signed int
}

func serveBucket(t *testing.T) *fakeBucket {
	b := &fakeBucket{t: t, backend: s3mem.New()}
	b.must(b.backend.CreateBucket("tea"))
	service := gofakes3.New(b.backend).Server()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		b.mu.Lock()
		defer b.mu.Unlock()
		signed := r.Header.Get("Authorization") != ""
		if signed {
			b.signed++
		}
		if r.Method != http.MethodGet {
			if b.writes++; !signed || b.refused != "" && strings.HasSuffix(r.URL.Path, b.refused) {
				w.WriteHeader(http.StatusForbidden)
				return
			}
		} else if r.URL.Query().Has("list-type") {
			r.URL.RawQuery += "&max-keys=2"
		}
		service.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	b.url = server.URL
	none := filepath.Join(t.TempDir(), "none")
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": server.URL, "AWS_ENDPOINT_URL_S3": server.URL, "AWS_EC2_METADATA_DISABLED": "true", "AWS_PROFILE": "",
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_CONFIG_FILE": none, "AWS_SHARED_CREDENTIALS_FILE": none,
	} {
		t.Setenv(name, value)
	}
	files := map[string]string{"nbcheck.yaml": "snapshot: {store: s3://tea/shop/v1, anonymous: true, html: ['*.html']}"}
	for _, name := range []string{"a", "b", "c d+é"} {
		files[name+".html"] = "<p>" + name + ` 1</p><img src="data:image/png;base64,AAAA">`
	}
	t.Chdir(testenv.Tree(t, files))
	return b
}

func (b *fakeBucket) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// snapshot runs the command, and returns how many writes and signed requests the service saw.
func (b *fakeBucket) snapshot(flags string, code int, want string) (writes, signed int) {
	b.t.Helper()
	var out bytes.Buffer
	if got := Main(strings.Fields("snapshot "+flags), &out, &out); got != code || !strings.Contains(out.String(), want) {
		b.t.Fatalf("%s: want exit %d and %q, got %d and\n%s", flags, code, want, got, &out)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	writes, signed, b.writes, b.signed = b.writes, b.signed, 0, 0
	return writes, signed
}

func TestPublishedBaselinesAreReadAnonymously(t *testing.T) {
	b := serveBucket(t)
	recording, _ := b.snapshot("--update", 0, "3 recorded")
	if dry, _ := b.snapshot("--publish --dry-run", 0, "3 would be published"); recording+dry != 0 {
		t.Error("something was uploaded before --publish")
	}
	if writes, _ := b.snapshot("--publish", 0, "3 published"); writes != 10 {
		t.Errorf("%d uploads for three manifests, pages and raw outputs, and one image", writes)
	}
	if writes, _ := b.snapshot("--publish", 0, "3 unchanged"); writes != 0 {
		t.Errorf("%d files were uploaded again", writes)
	}

	// A clone has manifests and pages, or else nothing.
	for _, absent := range []string{"nbcheck-snapshots/objects", "nbcheck-snapshots"} {
		b.must(os.RemoveAll(absent))
		if _, signed := b.snapshot("--compare", 0, "3 unchanged"); signed != 0 {
			t.Errorf("%d requests were signed", signed)
		}
		b.snapshot("--replay", 0, "3 unchanged")
	}
	b.must(os.WriteFile("a.html", []byte("<p>a 2</p>"), 0o666))
	b.must(os.Remove("c d+é.html"))
	b.snapshot("--compare", 1, "1 changed, 1 orphan, 1 unchanged")
	b.snapshot("--publish", 0, "--prune withdraws")
	b.snapshot("--publish --prune", 0, "1 withdrawn")
	b.snapshot("--compare", 1, "1 changed, 1 unchanged")
}

func TestAHalfDoneUploadIsNeverVisible(t *testing.T) {
	b := serveBucket(t)
	b.snapshot("--update", 0, "3 recorded")
	b.snapshot("--publish", 0, "3 published")
	first, err := os.ReadFile("a.html")
	b.must(err)
	b.must(os.WriteFile("a.html", []byte(`<img src="data:image/png;base64,BBBB">`), 0o666))
	b.snapshot("--update --bump a.html", 0, "1 recorded")
	b.refused = ".png"
	b.snapshot("--publish", 2, "s3://tea/shop/v1")

	b.must(os.RemoveAll("nbcheck-snapshots"))
	b.must(os.WriteFile("a.html", first, 0o666))
	b.snapshot("--compare", 0, "3 unchanged")
}

func TestABucketsDigestsAndVersionsAreChecked(t *testing.T) {
	b := serveBucket(t)
	b.snapshot("--update", 0, "3 recorded")
	b.must(os.CopyFS(".nbcheck/first", os.DirFS("nbcheck-snapshots")))
	b.snapshot("--update --bump a.html", 0, "1 recorded")
	b.snapshot("--publish", 0, "3 published")

	images, _ := filepath.Glob("nbcheck-snapshots/objects/*.png")
	_, err := b.backend.PutObject("tea", "shop/v1/objects/"+filepath.Base(images[0]), map[string]string{}, strings.NewReader("bad"), 3, nil)
	b.must(err)
	b.must(os.RemoveAll("nbcheck-snapshots"))
	b.snapshot("--compare", 1, "does not match its digest")

	b.must(os.Rename(".nbcheck/first", "nbcheck-snapshots"))
	b.snapshot("--publish", 1, "the bucket has version 2")
	b.must(os.RemoveAll("nbcheck-snapshots"))
	b.snapshot("--compare", 0, "3 unchanged") // publishing b.html mended the image
}

func TestAnEndpointInTheConfigNeedsTrust(t *testing.T) {
	b := serveBucket(t)
	b.must(os.WriteFile("nbcheck.yaml", fmt.Appendf(nil, "snapshot: {store: s3://tea, endpoint: %s}", b.url), 0o666))
	if _, signed := b.snapshot("--compare a.html", 2, "--trust-config"); signed != 0 {
		t.Error("a signed request was sent")
	}
	if _, signed := b.snapshot("--compare a.html --trust-config", 1, "snapshot-missing"); signed == 0 {
		t.Error("the credentials were not used")
	}
}

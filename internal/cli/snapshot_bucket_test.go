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

	// intercept, if set, sees each request first, and reports whether it has answered it.
	intercept func(w http.ResponseWriter, r *http.Request) bool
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
		if strings.Contains(r.Header.Get("Authorization"), "accept-encoding") {
			t.Error("Accept-Encoding is signed, which Google's service refuses")
		}
		if b.intercept != nil && b.intercept(w, r) {
			return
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

func (b *fakeBucket) record(page string) {
	b.t.Helper()
	b.must(os.WriteFile("a.html", []byte(page), 0o666))
	b.snapshot("--update a.html", 0, "1 recorded")
}

// checkout saves what git would hold of the store, and returns a function that brings it back.
func (b *fakeBucket) checkout() (restore func()) {
	files := map[string][]byte{}
	for _, name := range []string{"a.html", "nbcheck-snapshots/a.html.json", "nbcheck-snapshots/a.html.html"} {
		content, err := os.ReadFile(name)
		b.must(err)
		files[name] = content
	}
	return func() {
		for name, content := range files {
			b.must(os.WriteFile(name, content, 0o666))
		}
	}
}

func refuse(w http.ResponseWriter, status int, code string) bool {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
	return true
}

func TestBranchesLoseNoBaseline(t *testing.T) {
	b := serveBucket(t)
	b.snapshot("--update", 0, "3 recorded")
	first := b.checkout()
	b.record("<p>second")
	second := b.checkout()
	first()
	b.snapshot("--publish", 0, "3 published") // the other branch's update has left its objects
	second()
	b.snapshot("--publish", 0, "1 published")
	if left, _ := filepath.Glob("nbcheck-snapshots/objects/*.json"); len(left) != 3 {
		t.Errorf("published objects that no baseline needs are left: %q", left)
	}
	first()
	b.snapshot("--publish", 1, "the bucket has a newer baseline")
	b.record("<p>rival")
	b.snapshot("--publish", 1, "the bucket has another baseline")
	b.snapshot("--update --bump a.html", 0, "1 recorded")
	b.snapshot("--publish", 0, "1 published")
}

func TestOfTwoPublishersOneWins(t *testing.T) {
	b := serveBucket(t)
	b.snapshot("--update", 0, "3 recorded")
	for _, rival := range []string{"over none", "over an older one"} {
		b.intercept = func(_ http.ResponseWriter, r *http.Request) bool {
			if r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "a.html.json") {
				if _, err := b.backend.PutObject("tea", "shop/v1/a.html.json", map[string]string{}, strings.NewReader(rival), int64(len(rival)), nil); err != nil {
					t.Error(err)
				}
			}
			return false
		}
		b.snapshot("--publish", 1, "at the same time")
	}
}

func TestWhatS3AnswersIsUnderstood(t *testing.T) {
	b := serveBucket(t)
	b.must(os.WriteFile("nbcheck.yaml", []byte("snapshot: {store: s3://tea, html: ['*.html']}"), 0o666))
	isCut := map[string]bool{}
	b.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		_, missing := b.backend.HeadObject("tea", strings.TrimPrefix(r.URL.Path, "/tea/"))
		switch {
		case !strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/"):
			w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
			return refuse(w, http.StatusMovedPermanently, "PermanentRedirect")
		case r.Method == http.MethodPut && r.Header.Get("If-None-Match") != "":
			return refuse(w, http.StatusNotImplemented, "NotImplemented")
		case r.Method == http.MethodGet && missing != nil: // without s3:ListBucket
			return refuse(w, http.StatusForbidden, "AccessDenied")
		case r.Method == http.MethodGet && !isCut[r.URL.Path]:
			isCut[r.URL.Path] = true
			w.Header().Set("Content-Length", "100")
			_, _ = w.Write([]byte("{"))
			return true
		}
		return false
	}
	b.snapshot("--compare", 1, "3 missing")
	b.snapshot("--update", 0, "3 recorded")
	b.snapshot("--publish", 0, "3 published")
	b.must(os.RemoveAll("nbcheck-snapshots"))
	b.snapshot("--compare", 0, "3 unchanged")

	// Who may list the bucket is told of a missing key, so a refusal then means what it says.
	b.intercept = func(w http.ResponseWriter, r *http.Request) bool {
		return !r.URL.Query().Has("list-type") && refuse(w, http.StatusForbidden, "AccessDenied")
	}
	b.snapshot("--compare", 2, "AccessDenied")
}

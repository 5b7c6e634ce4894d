package page

import (
	"os"
	"testing"

	"nbcheck/internal/run/engine"
	"nbcheck/internal/run/pagetest"
	"nbcheck/internal/run/python/host"
	"nbcheck/internal/sandbox"
	"nbcheck/internal/testenv"
)

func TestMain(m *testing.M) {
	sandbox.RunChildIfAsked()
	os.Exit(m.Run())
}

func setup(t *testing.T) pagetest.Setup {
	return pagetest.Setup{Shared: engine.Shared{Python: testenv.Python(t)}, Engine: func(shared *engine.Shared) engine.Engine {
		python := host.New(shared)
		t.Cleanup(python.Close)
		return New(python)
	}}
}

func TestPages(t *testing.T) { setup(t).Fixtures(t, "testdata") }

package site

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// InParallel does some work for each number below a count, on every core. An index of pages needs it:
// the documents' workers all wait for the one that builds it.
func InParallel(count int, work func(i int)) {
	var workers sync.WaitGroup
	var next atomic.Int64
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}

// ReadAllFrontMatter makes FrontMatter quick for every page of some layouts.
func (s *Site) ReadAllFrontMatter(layouts ...*Layout) {
	var files []string
	for _, layout := range layouts {
		for _, locale := range layout.All() {
			files = append(files, layout.Files(locale)...)
		}
	}
	InParallel(len(files), func(i int) {
		if IsMarkdown(files[i]) {
			s.FrontMatter(files[i])
		}
	})
}

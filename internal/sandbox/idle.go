package sandbox

import (
	"reflect"
	"slices"
	"sync"

	"nbcheck/internal/sandbox/confine"
)

// idleViews are those of closed workspaces that the driver has found reusable.
type idleViews struct {
	mu    sync.Mutex
	views []*confine.View
}

func (v *idleViews) add(view *confine.View) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.views = append(v.views, view)
}

// take returns an idle view that differs from the wanted one only in its folder, or else the wanted one.
func (v *idleViews) take(wanted *confine.View) *confine.View {
	v.mu.Lock()
	defer v.mu.Unlock()
	for i, view := range v.views {
		moved := *wanted
		moved.Dir = view.Dir
		if reflect.DeepEqual(&moved, view) {
			v.views = slices.Delete(v.views, i, i+1)
			return view
		}
	}
	return wanted
}

package sandbox

// The former names, until their callers have moved to Workspace.
type (
	Room        = Workspace
	RoomOptions = WorkspaceOptions
)

// Room is Workspace.
func (s *Sandbox) Room(options RoomOptions) (*Room, error) { return s.Workspace(options) }

// Shortfall is Unsupported.
func (w *Workspace) Shortfall(failure Failure) string { return w.Unsupported(failure) }

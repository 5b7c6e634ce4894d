package confine

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	limitInterval = 100 * time.Millisecond
	// killLimit bounds the wait for a process that is stuck in the kernel.
	killLimit = 5 * time.Second
)

// tags tell which task a process belongs to, however often it has forked or called setsid. A tag is
// a value of RLIMIT_LOCKS, which every child inherits and Linux no longer enforces. Values fall as
// ids rise, because a fork of a warm process can only lower its limits.
type tags struct {
	resource int
	top      uint64
}

const mostTags = 1 << 24

func newTags() tags {
	t := tags{resource: unix.RLIMIT_LOCKS}
	var own unix.Rlimit
	if cmp.Or(unix.Getrlimit(t.resource, &own), unix.Setrlimit(t.resource, &own)) != nil { // within another run's sandbox
		t.resource = unix.RLIMIT_RSS         // which Linux does not enforce either
		_ = unix.Getrlimit(t.resource, &own) // it cannot fail for this process
	}
	// At random, so that two runs do not take each other's processes for their own.
	top := min(own.Max, 1<<62)
	t.top = top - rand.Uint64N(top/2+1)
	return t
}

func (t tags) value(id int) uint64 { return t.top - uint64(id) }

// of returns the id of a process's task, or 0.
func (t tags) of(pid int) int {
	var limit unix.Rlimit
	if pid <= 0 || unix.Prlimit(pid, t.resource, nil, &limit) != nil || t.top-limit.Max > mostTags {
		return 0
	}
	return int(t.top - limit.Max)
}

// workspaceOf returns the workspace of a process or thread, or nil.
func (s *supervisor) workspaceOf(pid int) *workspace {
	id := s.tags.of(pid)
	var namespace string
	if s.Backend == Namespaces { // where a process is free to change its tag, for a nested nbcheck's sake
		namespace, _ = os.Readlink(procPath(pid, "ns/mnt"))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if t := s.tasks[id]; t != nil && namespace == "" {
		return t.workspace
	}
	for _, c := range s.workspaces {
		if c.namespaces != nil && c.namespaces.name == namespace && c.namespaces.first != pid {
			return c
		}
	}
	return nil
}

func procPath(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

// numberedEntries lists the processes or descriptors in a folder of /proc.
func numberedEntries(dir string) (numbers []int) {
	for _, name := range namesIn(dir) {
		if number, err := strconv.Atoi(name); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// namesIn returns nothing for a folder that cannot be listed.
func namesIn(dir string) []string {
	folder, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(0)
	return names
}

// collectOrphans collects the ended processes that the calling thread has inherited. The stop of a traced
// one shows here too, and must be left for its tracer.
func collectOrphans() {
	const trapped = 4 // CLD_TRAPPED
	for {
		var info struct { // siginfo_t
			_, _, code, _, pid int32
			_                  [108]byte
		}
		err := unix.Waitid(unix.P_ALL, 0, (*unix.Siginfo)(unsafe.Pointer(&info)), unix.WEXITED|unix.WNOHANG|unix.WNOWAIT|unix.WNOTHREAD, nil)
		if err != nil || info.pid == 0 || info.code == trapped {
			return
		}
		_, _ = unix.Wait4(int(info.pid), nil, unix.WNOHANG, nil)
	}
}

// killAll kills the chosen processes, again and again until no fork of them is left.
func (s *supervisor) killAll(chosen func(pid int) bool) {
	deadline := time.Now().Add(killLimit)
	for pause := 100 * time.Microsecond; time.Now().Before(deadline); pause = min(2*pause, 10*time.Millisecond) {
		killed := slices.DeleteFunc(numberedEntries("/proc"), func(pid int) bool {
			return !chosen(pid) || unix.Kill(pid, unix.SIGKILL) != nil
		})
		if !slices.ContainsFunc(killed, running) {
			return
		}
		time.Sleep(pause)
	}
}

// running is false for a zombie, which only waits for its parent.
func running(pid int) bool {
	state := statField(pid, stateField)
	return state != "" && state != "Z"
}

// The fields of /proc/PID/stat, counted from after the program's name.
const stateField, parentField, processorField = 0, 1, 36

// statField returns "" for a process that has ended.
func statField(pid, index int) string {
	stat, _ := os.ReadFile(procPath(pid, "stat"))
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if index >= len(fields) {
		return ""
	}
	return string(fields[index])
}

// enforceLimits ends the processes of a workspace that has too many, or holds too much memory. Resource
// limits cannot do that: they count one process's address space, or all of a user's threads.
func (s *supervisor) enforceLimits() {
	if s.Limits.Memory == 0 && s.Limits.Processes == 0 {
		return
	}
	for range time.Tick(limitInterval) {
		members := map[*workspace][]int{}
		for _, pid := range numberedEntries("/proc") {
			if c := s.workspaceOf(pid); c != nil {
				members[c] = append(members[c], pid)
			}
		}
		for c, pids := range members {
			if limit := s.Limits.exceededBy(pids); limit != "" {
				s.stop(c, limit)
			}
		}
	}
}

func (l Limits) exceededBy(pids []int) Limit {
	switch {
	case l.Processes > 0 && len(pids) > l.Processes:
		return Processes
	// The first sum is cheap, but counts a page once for each fork that shares it.
	case l.Memory > 0 && memoryOf(pids, "status", "RssAnon", "RssShmem") > l.Memory &&
		memoryOf(pids, "smaps_rollup", "Pss_Anon", "Pss_Shmem") > l.Memory:
		return Memory
	}
	return ""
}

func memoryOf(pids []int, file string, fields ...string) (total uint64) {
	for _, pid := range pids {
		text, _ := os.ReadFile(procPath(pid, file)) // it may have ended
		for _, field := range fields {
			var kibibytes uint64
			_, _ = fmt.Sscan(procField(text, field), &kibibytes)
			total += kibibytes << 10
		}
	}
	return total
}

// procField returns the value of a line such as "Name:\tvalue".
func procField(text []byte, name string) string {
	for line := range strings.Lines(string(text)) {
		if value, found := strings.CutPrefix(line, name+":"); found {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func (s *supervisor) stop(c *workspace, limit Limit) {
	c.starting.Lock() // or the process that an engine starts next would be killed too
	defer c.starting.Unlock()
	s.mu.Lock()
	for _, t := range s.tasks {
		if t.workspace == c {
			t.exceeded.Store(&limit)
		}
	}
	s.mu.Unlock()
	s.killAll(func(pid int) bool { return s.workspaceOf(pid) == c })
}

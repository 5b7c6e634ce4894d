//go:build !linux

package cache

import (
	"io/fs"
	"time"
)

const stampBytes = 0

// stampOf takes every file for one that has just changed. Only on Linux does the sandbox record.
func stampOf(fs.FileInfo) (stamp, time.Time) { return "", time.Now() }

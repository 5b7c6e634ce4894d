package cache

import (
	"encoding/binary"
	"io/fs"
	"syscall"
	"time"
)

const stampBytes = 5 * 8

// stampOf also returns when the file was last changed in any way, which no program can set back.
func stampOf(info fs.FileInfo) (stamp, time.Time) {
	stat := info.Sys().(*syscall.Stat_t)
	packed := make([]byte, 0, stampBytes)
	for _, field := range [...]uint64{stat.Dev, stat.Ino, uint64(stat.Size), uint64(stat.Mtim.Nano()), uint64(stat.Ctim.Nano())} {
		packed = binary.LittleEndian.AppendUint64(packed, field)
	}
	return stamp(packed), time.Unix(stat.Ctim.Unix())
}

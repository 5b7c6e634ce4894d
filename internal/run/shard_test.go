package run

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"nbcheck/internal/config"
	"nbcheck/internal/notebook"
	"nbcheck/internal/testenv"
)

func TestShardsAreWholeBalancedAndKeepGroups(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		durations, count := &Durations{"/project", map[string]float64{}}, 1+random.IntN(6)
		var docs []*notebook.Document
		for i := range random.IntN(40) {
			settings := config.Document{Group: []string{"", "", "", "a", "b"}[random.IntN(5)]}
			docs = append(docs, notebook.Read(fmt.Sprintf("/project/%02d.md", i), "```python\n1\n```\n", notebook.Options{Settings: settings}))
			durations.seconds[durations.key(docs[i].Path)] = float64(1 + random.IntN(50))
		}

		times, shardOfGroup, loads := map[*notebook.Document]int{}, map[string]int{}, make([]float64, count)
		for index := 1; index <= count; index++ {
			mine, _ := Shard(docs, durations, index, count)
			for _, doc := range mine {
				times[doc]++
				loads[index-1] += durations.estimate(doc)
				if group := doc.Settings.Group; group != "" && shardOfGroup[group] != 0 && shardOfGroup[group] != index {
					t.Fatalf("the group %s is split", group)
				}
				shardOfGroup[doc.Settings.Group] = index
			}
		}
		if slices.ContainsFunc(docs, func(doc *notebook.Document) bool { return times[doc] != 1 }) {
			t.Fatalf("a document is in no shard, or in two: %v", times)
		}
		if units := unitsOf(docs, durations); len(units) > 0 && slices.Max(loads)-slices.Min(loads) > units[0].seconds {
			t.Fatalf("the loads %v differ by more than the slowest unit, %v", loads, units[0].seconds)
		}
	}
}

func TestDurationsAreReadAsEditorsSaveThem(t *testing.T) {
	root := testenv.Tree(t, map[string]string{DurationsFile: "\uFEFF{\r\n\t\"a.md\": 2\r\n}"})
	durations, err := LoadDurations(root, filepath.Join(root, DurationsFile))
	if err != nil || durations.seconds["a.md"] != 2 {
		t.Errorf("got %v and %v", durations.seconds, err)
	}
}

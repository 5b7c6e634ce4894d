package config

// Snapshot says where baselines live and what counts as a change.
type Snapshot struct {
	Store string `yaml:"store" doc:"A folder, or s3://bucket/prefix."`
}

package store

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"nbcheck/internal/config"
	"nbcheck/internal/snapshot/object"
)

// maxObjectSize is above anything that a run can record, and keeps a bucket from filling memory.
const maxObjectSize = 1 << 30

// requestTimeout ends a request to a service that has stopped answering.
const requestTimeout = 5 * time.Minute

// bucket is a prefix in S3, laid out as the folder is, but that pages are objects.
type bucket struct {
	settings     config.Snapshot
	name, prefix string

	connect sync.Once
	client  *s3.Client
	err     error
}

func newBucket(settings config.Snapshot, trusted bool) (*bucket, error) {
	name, prefix, _ := strings.Cut(strings.TrimPrefix(settings.Store, config.BucketScheme), "/")
	if prefix = strings.Trim(prefix, "/"); prefix != "" {
		prefix += "/"
	}
	b := &bucket{settings: settings, name: name, prefix: prefix}
	switch {
	case name == "":
		return nil, fmt.Errorf("`snapshot.store` names no bucket; write %sbucket/prefix", config.BucketScheme)
	case settings.Endpoint != "" && !trusted:
		return nil, fmt.Errorf("`snapshot.endpoint` sends requests to %s; pass --trust-config to allow that, or set AWS_ENDPOINT_URL instead", settings.Endpoint)
	}
	return b, nil
}

func (b *bucket) open(ctx context.Context) (*s3.Client, error) {
	b.connect.Do(func() {
		options := []func(*awsconfig.LoadOptions) error{awsconfig.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(requestTimeout))}
		if b.settings.Anonymous {
			options = append(options, awsconfig.WithCredentialsProvider(aws.AnonymousCredentials{}))
		}
		var loaded aws.Config
		loaded, b.err = awsconfig.LoadDefaultConfig(ctx, options...)
		b.client = s3.NewFromConfig(loaded, func(o *s3.Options) {
			o.Region = cmp.Or(o.Region, b.settings.Region, "us-east-1")
			if b.settings.Endpoint != "" {
				o.BaseEndpoint = &b.settings.Endpoint
			}
			// Services other than Amazon's seldom have a host for each bucket, or its newer checksums.
			o.UsePathStyle = o.BaseEndpoint != nil
			o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
			o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		})
	})
	return b.client, b.explain(b.err)
}

func (b *bucket) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", b.settings.Store, err)
}

// get returns fs.ErrNotExist for a file that the bucket lacks.
func (b *bucket) get(ctx context.Context, file string) ([]byte, error) {
	client, err := b.open(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: new(b.prefix + file)})
	if _, missing := errors.AsType[*types.NoSuchKey](err); missing {
		return nil, fs.ErrNotExist
	} else if err != nil {
		// Not wrapped: a missing credentials file is no missing baseline.
		return nil, errors.New(b.explain(err).Error())
	}
	defer reply.Body.Close()
	content, err := io.ReadAll(io.LimitReader(reply.Body, maxObjectSize))
	return content, b.explain(err)
}

// put uploads a file in one request, which the service refuses unless all of it arrives.
func (b *bucket) put(ctx context.Context, file string, content []byte) error {
	client, err := b.open(ctx)
	if err != nil {
		return err
	}
	sum := md5.Sum(content)
	_, err = client.PutObject(ctx, &s3.PutObjectInput{
		Bucket: &b.name, Key: new(b.prefix + file), Body: bytes.NewReader(content),
		ContentMD5: new(base64.StdEncoding.EncodeToString(sum[:])), ContentType: new(cmp.Or(object.MIME(file), "text/plain; charset=utf-8")),
	})
	return b.explain(err)
}

func (b *bucket) remove(ctx context.Context, file string) error {
	client, err := b.open(ctx)
	if err != nil {
		return err
	}
	_, err = client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: new(b.prefix + file)})
	return b.explain(err)
}

// list returns the ETag of every file.
func (b *bucket) list(ctx context.Context) (map[string]string, error) {
	client, err := b.open(ctx)
	if err != nil {
		return nil, err
	}
	tags := map[string]string{}
	for pages := s3.NewListObjectsV2Paginator(client, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &b.prefix}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, b.explain(err)
		}
		for _, entry := range page.Contents {
			tags[strings.TrimPrefix(aws.ToString(entry.Key), b.prefix)] = strings.Trim(aws.ToString(entry.ETag), `"`)
		}
	}
	return tags, nil
}

func (b *bucket) documents(ctx context.Context) ([]string, error) {
	tags, err := b.list(ctx)
	return documentsAmong(slices.Collect(maps.Keys(tags))), err
}

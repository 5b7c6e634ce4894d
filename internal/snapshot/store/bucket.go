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
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"nbcheck/internal/config"
	"nbcheck/internal/object"
)

const (
	maxObjectSize  = 1 << 30         // above anything that a run can record; it keeps a bucket from filling memory
	requestTimeout = 5 * time.Minute // for a service that has stopped answering
	downloadTries  = 3               // the SDK retries a request, but not a body that is cut short
)

// ErrUnlisted says that the credentials, or the lack of them, do not allow listing the bucket.
var ErrUnlisted = errors.New("listing the bucket is not allowed")

// bucket is a prefix in S3, laid out as the folder is, but that pages are objects.
type bucket struct {
	settings     config.Snapshot
	name, prefix string

	mu     sync.Mutex
	client *s3.Client

	listing sync.Once
	tags    map[string]string // of the files that it had when it was listed
	listErr error
}

func newBucket(settings config.Snapshot, trusted bool) (*bucket, error) {
	name, prefix, _ := strings.Cut(strings.TrimPrefix(settings.Store, config.BucketScheme), "/")
	prefix = strings.Trim(prefix, "/")
	if prefix != "" {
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

// connect returns the client, which is for the given region from now on, if there is one.
func (b *bucket) connect(ctx context.Context, region string) (*s3.Client, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.client != nil && (region == "" || region == b.client.Options().Region) {
		return b.client, nil
	}
	options := []func(*awsconfig.LoadOptions) error{awsconfig.WithHTTPClient(awshttp.NewBuildableClient().WithTimeout(requestTimeout))}
	if b.settings.Anonymous {
		options = append(options, awsconfig.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	loaded, err := awsconfig.LoadDefaultConfig(ctx, options...)
	if err != nil {
		return nil, err
	}
	b.client = s3.NewFromConfig(loaded, func(o *s3.Options) {
		o.Region = cmp.Or(region, o.Region, b.settings.Region, "us-east-1")
		if b.settings.Endpoint != "" {
			o.BaseEndpoint = &b.settings.Endpoint
		}
		// Services other than Amazon's seldom have a host for each bucket, or its newer checksums.
		o.UsePathStyle = o.BaseEndpoint != nil
		o.RequestChecksumCalculation = aws.RequestChecksumCalculationWhenRequired
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
		o.APIOptions = append(o.APIOptions, leaveEncodingUnsigned)
	})
	return b.client, nil
}

// leaveEncodingUnsigned sets Accept-Encoding only after the request is signed. Google's service
// rewrites that header on the way in, and would then find the signature wrong.
func leaveEncodingUnsigned(stack *middleware.Stack) error {
	edit := func(id string, change func(http.Header)) middleware.FinalizeMiddleware {
		return middleware.FinalizeMiddlewareFunc(id, func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
			change(in.Request.(*smithyhttp.Request).Header)
			return next.HandleFinalize(ctx, in)
		})
	}
	return errors.Join(
		stack.Finalize.Insert(edit("DropEncoding", func(h http.Header) { h.Del("Accept-Encoding") }), "Signing", middleware.Before),
		stack.Finalize.Insert(edit("SetEncoding", func(h http.Header) { h.Set("Accept-Encoding", "identity") }), "Signing", middleware.After))
}

// request makes a call, and makes it again if the service answers that the bucket is in another region.
func (b *bucket) request(ctx context.Context, call func(*s3.Client) error) error {
	client, err := b.connect(ctx, "")
	if err != nil {
		return err
	}
	err = call(client)
	refusal, refused := errors.AsType[*awshttp.ResponseError](err)
	if !refused || refusal.Response == nil || refusal.Response.Response == nil {
		return err
	}
	region := refusal.Response.Header.Get("X-Amz-Bucket-Region")
	if region == "" || region == client.Options().Region {
		return err
	}
	if client, err = b.connect(ctx, region); err != nil {
		return err
	}
	return call(client)
}

// hasCode reports whether the service refused a request with one of S3's error codes.
func hasCode(err error, codes ...string) bool {
	refusal, refused := errors.AsType[smithy.APIError](err)
	return refused && slices.Contains(codes, refusal.ErrorCode())
}

// explain does not wrap the error: a missing credentials file is no missing baseline.
func (b *bucket) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %v", b.settings.Store, err)
}

// get returns a file with its ETag, or fs.ErrNotExist.
func (b *bucket) get(ctx context.Context, file string) (content []byte, tag string, err error) {
	err = b.request(ctx, func(client *s3.Client) (err error) {
		for range downloadTries {
			reply, refusal := client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: new(b.prefix + file)})
			if refusal != nil {
				return refusal
			}
			tag = aws.ToString(reply.ETag)
			content, err = io.ReadAll(io.LimitReader(reply.Body, maxObjectSize))
			_ = reply.Body.Close() // it was only read
			if err == nil {
				break
			}
		}
		return err
	})
	// S3 does not tell those who may not list a bucket that a key is missing.
	if hasCode(err, "NoSuchKey") || hasCode(err, "AccessDenied") && b.isUnlisted(ctx) {
		return nil, "", fs.ErrNotExist
	}
	return content, tag, b.explain(err)
}

// put uploads a file in one request, which the service refuses unless all of it arrives.
func (b *bucket) put(ctx context.Context, file string, content []byte) error {
	return b.explain(b.upload(ctx, file, content, s3.PutObjectInput{}))
}

// replace is put for a file that must still have the given ETag, or be absent if that is empty.
func (b *bucket) replace(ctx context.Context, file, tag string, content []byte) error {
	condition := s3.PutObjectInput{IfMatch: &tag}
	if tag == "" {
		condition = s3.PutObjectInput{IfNoneMatch: new("*")}
	}
	err := b.upload(ctx, file, content, condition)
	switch {
	case hasCode(err, "PreconditionFailed", "ConditionalRequestConflict", "NoSuchKey"):
		return ConflictError("another command published the baseline at the same time")
	case hasCode(err, "NotImplemented"): // a service that has no conditional writes
		return b.put(ctx, file, content)
	}
	return b.explain(err)
}

func (b *bucket) upload(ctx context.Context, file string, content []byte, input s3.PutObjectInput) error {
	sum := md5.Sum(content)
	input.Bucket, input.Key = &b.name, new(b.prefix+file)
	input.ContentMD5 = new(base64.StdEncoding.EncodeToString(sum[:]))
	input.ContentType = new(cmp.Or(object.MIME(file), "text/plain; charset=utf-8"))
	return b.request(ctx, func(client *s3.Client) error {
		input.Body = bytes.NewReader(content)
		_, err := client.PutObject(ctx, &input)
		return err
	})
}

func (b *bucket) remove(ctx context.Context, file string) error {
	return b.explain(b.request(ctx, func(client *s3.Client) error {
		_, err := client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: new(b.prefix + file)})
		return err
	}))
}

// list returns the ETag, without its quotes, of every file that the bucket had at the first call.
func (b *bucket) list(ctx context.Context) (map[string]string, error) {
	b.listing.Do(func() {
		b.tags = map[string]string{}
		err := b.request(ctx, func(client *s3.Client) error {
			for pages := s3.NewListObjectsV2Paginator(client, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: &b.prefix}); pages.HasMorePages(); {
				page, err := pages.NextPage(ctx)
				if err != nil {
					return err
				}
				for _, entry := range page.Contents {
					b.tags[strings.TrimPrefix(aws.ToString(entry.Key), b.prefix)] = strings.Trim(aws.ToString(entry.ETag), `"`)
				}
			}
			return nil
		})
		b.listErr = b.explain(err)
		if hasCode(err, "AccessDenied") {
			b.listErr = ErrUnlisted
		}
	})
	return b.tags, b.listErr
}

func (b *bucket) isUnlisted(ctx context.Context) bool {
	_, err := b.list(ctx)
	return errors.Is(err, ErrUnlisted)
}

func (b *bucket) documents(ctx context.Context) ([]string, error) {
	tags, err := b.list(ctx)
	return documentsAmong(slices.Collect(maps.Keys(tags)), func(file string) ([]byte, error) {
		content, _, err := b.get(ctx, file)
		return content, err
	}), err
}

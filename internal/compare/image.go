package compare

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	_ "image/jpeg" // for image.Decode
	_ "image/png"  // for image.Decode
	"slices"
)

// How far values of 0 to 255 may be apart. A lossless encoder only rounds. JPEG rings around edges,
// but keeps the mean of each block.
const (
	roundingNoise = 3
	ringingNoise  = 64
	blockNoise    = 10
	blockSize     = 8
)

// maxPixels keeps a small file from unpacking into gigabytes.
const maxPixels = 64 << 20

// ImageDifference is how two images differ. It holds their pixels, so keep only what it gives.
type ImageDifference struct {
	Summary string

	after   *image.RGBA // nil if there are no pixels to show
	changed []bool
}

// Images compares two encoded images by their pixels, and returns nil if they are the same, or if
// they are only asked to be similar, and are.
func Images(want, got []byte, similar bool) *ImageDifference {
	if bytes.Equal(want, got) {
		return nil
	}
	exactBefore, formatBefore := decode(want)
	exactAfter, formatAfter := decode(got)
	if exactBefore == nil || exactAfter == nil {
		return &ImageDifference{Summary: fmt.Sprintf("its bytes differ (%d before, %d now)", len(want), len(got))}
	}
	a, b := exactBefore.Bounds().Size(), exactAfter.Bounds().Size()
	size := image.Pt(max(a.X, b.X), max(a.Y, b.Y))
	resized := fmt.Sprintf("its size was %d×%d and is now %d×%d", a.X, a.Y, b.X, b.Y)
	if size.X*size.Y > maxPixels {
		return &ImageDifference{Summary: resized}
	}
	before, after := toRGBA(exactBefore, size), toRGBA(exactAfter, size)
	areValues := holdsValues(exactBefore, before) && holdsValues(exactAfter, after)
	switch {
	case similar && !areValues && max(abs(a.X-b.X), abs(a.Y-b.Y)) <= mostResized:
		return describe(after, unmatchedPixels(toRGBA(exactBefore, a), toRGBA(exactAfter, b), size))
	case a != b:
		return &ImageDifference{resized, after, changedPixels(before, after)}
	case formatBefore == "jpeg" || formatAfter == "jpeg":
		return describe(after, changedLossyPixels(before, after))
	case areValues:
		return describe(after, changedValues(exactBefore, exactAfter))
	}
	return describe(after, changedPixels(before, after))
}

// holdsValues tells a picture from measurements or a mask of class numbers, in which one step is a change.
func holdsValues(exact image.Image, pixels *image.RGBA) bool {
	const nearlyBlack = 32
	if exact.ColorModel() == color.Gray16Model {
		return true
	}
	for pixel := range slices.Chunk(pixels.Pix, 4) {
		if pixel[0] >= nearlyBlack || pixel[0] != pixel[1] || pixel[0] != pixel[2] || pixel[3] != 255 {
			return false
		}
	}
	return true
}

func changedValues(before, after image.Image) []bool {
	width := after.Bounds().Dx()
	valueAt := func(picture image.Image, pixel int) color.Color {
		corner := picture.Bounds().Min
		return color.Gray16Model.Convert(picture.At(corner.X+pixel%width, corner.Y+pixel/width))
	}
	changed := make([]bool, width*after.Bounds().Dy())
	for pixel := range changed {
		changed[pixel] = valueAt(before, pixel) != valueAt(after, pixel)
	}
	return changed
}

func decode(data []byte) (image.Image, string) {
	size, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || size.Width*size.Height == 0 || size.Width*size.Height > maxPixels || isAnimated(data, format) {
		return nil, ""
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, ""
	}
	return decoded, format
}

// toRGBA draws an image into the corner of a clear area.
func toRGBA(decoded image.Image, size image.Point) *image.RGBA {
	pixels := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(pixels, pixels.Rect, decoded, decoded.Bounds().Min, draw.Src)
	return pixels
}

// isAnimated knows the images of which Decode would see only the first frame.
func isAnimated(data []byte, format string) bool {
	if format == "gif" {
		frames, err := gif.DecodeAll(bytes.NewReader(data))
		return err != nil || len(frames.Image) > 1
	}
	header, _, _ := bytes.Cut(data, []byte("IDAT"))
	return format == "png" && bytes.Contains(header, []byte("acTL"))
}

func changedPixels(before, after *image.RGBA) []bool {
	changed := make([]bool, len(after.Pix)/4)
	for i, value := range after.Pix {
		if abs(int(value)-int(before.Pix[i])) > roundingNoise {
			changed[i/4] = true
		}
	}
	return changed
}

func changedLossyPixels(before, after *image.RGBA) []bool {
	width, height := after.Rect.Dx(), after.Rect.Dy()
	// Colour is stored at half the resolution of brightness, so its blocks are twice as wide.
	type block struct{ sum, count int }
	columns := width/blockSize + 1
	blocks := make([][3]block, columns*(height/blockSize+1))
	blockOf := func(pixel, channel int) *block {
		size := blockSize << min(channel, 1)
		return &blocks[pixel/width/size*columns+pixel%width/size][channel]
	}
	changed := make([]bool, width*height)
	for pixel := range changed {
		a, b := luminanceAndColour(before, pixel), luminanceAndColour(after, pixel)
		changed[pixel] = abs(a[0]-b[0]) > ringingNoise
		for channel := range a {
			total := blockOf(pixel, channel)
			total.sum, total.count = total.sum+a[channel]-b[channel], total.count+1
		}
	}
	for pixel := range changed {
		for channel := range 3 {
			total := blockOf(pixel, channel)
			changed[pixel] = changed[pixel] || abs(total.sum) > blockNoise*max(total.count, blockSize*blockSize/2)>>min(channel, 1)
		}
	}
	return changed
}

func luminanceAndColour(picture *image.RGBA, pixel int) [3]int {
	y, cb, cr := color.RGBToYCbCr(picture.Pix[4*pixel], picture.Pix[4*pixel+1], picture.Pix[4*pixel+2])
	return [3]int{int(y), int(cb), int(cr)}
}

// describe counts the changed pixels.
func describe(after *image.RGBA, changed []bool) *ImageDifference {
	width, count, area := after.Rect.Dx(), 0, image.Rectangle{}
	for pixel, differs := range changed {
		if differs {
			count++
			area = area.Union(image.Rect(pixel%width, pixel/width, pixel%width+1, pixel/width+1))
		}
	}
	if count == 0 {
		return nil
	}
	summary := fmt.Sprintf("%d of %d pixels differ, from (%d, %d) to (%d, %d)", count, len(changed), area.Min.X, area.Min.Y, area.Max.X-1, area.Max.Y-1)
	return &ImageDifference{summary, after, changed}
}

// Picture returns the new image faded, with what changed in red, or nil if there are no pixels to show.
func (d *ImageDifference) Picture() image.Image {
	if d.after == nil {
		return nil
	}
	picture, width := image.NewRGBA(d.after.Rect), d.after.Rect.Dx()
	for pixel, differs := range d.changed {
		overWhite := luminanceAndColour(d.after, pixel)[0] + 255 - int(d.after.Pix[4*pixel+3])
		faded := uint8(255 - (255-min(overWhite, 255))/4)
		shade := color.RGBA{faded, faded, faded, 255}
		if differs {
			shade = color.RGBA{230, 0, 40, 255}
		}
		picture.SetRGBA(pixel%width, pixel/width, shade)
	}
	return picture
}

func abs(n int) int { return max(n, -n) }

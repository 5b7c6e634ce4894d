package compare

import (
	"image"
	"slices"
)

// This file compares two plots that different releases of a library drew. Their parts move apart
// by a few pixels, each by its own distance, and their letters are hinted anew, so neither one
// offset nor a share of differing pixels tells that from a changed digit. Instead, every window of
// about a letter's size must be found nearby in the other picture, give or take one pixel of outline.
//
// The constants were chosen on plots from matplotlib 3.9 and 3.11, at 100 dots an inch.
const (
	windowSize  = 16
	windowStep  = 4
	farthest    = 3   // pixels that a window may move, beyond the change in the picture's size
	mostResized = 12  // pixels of width or height
	shadeNoise  = 12  // of 255
	windowNoise = 640 // the sum over a window of what exceeds that; a changed letter gives 900
)

// envelope is a blurred picture, with the darkest and the lightest value around each pixel.
type envelope struct {
	width            int
	value, low, high []uint8 // as image.RGBA.Pix
}

// margin is the border around an envelope into which a window may move.
const margin = farthest + mostResized + windowSize

// envelopeOf lays a picture on white, and repeats its edge up to the given size and the margin.
func envelopeOf(picture *image.RGBA, size image.Point) envelope {
	width, height := size.X+2*margin, size.Y+2*margin
	plain := make([]uint8, 0, 4*width*height)
	for y := range height {
		for x := range width {
			pixel := picture.RGBAAt(min(max(x-margin, 0), picture.Rect.Dx()-1), min(max(y-margin, 0), picture.Rect.Dy()-1))
			clear := 255 - pixel.A
			plain = append(plain, pixel.R+clear, pixel.G+clear, pixel.B+clear, 255)
		}
	}
	row := 4 * width
	value := slices.Clone(plain)
	for i := row + 4; i < len(plain); i++ {
		value[i] = uint8((int(plain[i]) + int(plain[i-4]) + int(plain[i-row]) + int(plain[i-row-4])) / 4)
	}
	low, high := slices.Clone(value), slices.Clone(value)
	for i := row + 4; i < len(value)-row-4; i++ {
		for _, at := range [...]int{i - row, i, i + row} {
			low[i], high[i] = min(low[i], value[at-4], value[at], value[at+4]), max(high[i], value[at-4], value[at], value[at+4])
		}
	}
	return envelope{width, value, low, high}
}

// matches reports whether the window at a corner is, in the other picture, at a shift from there.
func (e envelope) matches(other envelope, corner, shift image.Point) bool {
	sum, offset := 0, 4*(shift.Y*e.width+shift.X)
	for y := corner.Y; y < corner.Y+windowSize && sum <= windowNoise; y++ {
		start := 4 * ((y+margin)*e.width + corner.X + margin)
		for pixel := start; pixel < start+4*windowSize; pixel += 4 {
			worst := shadeNoise
			for i := pixel; i < pixel+3; i++ {
				if a, b := int(e.value[i]), int(other.value[i+offset]); a != b {
					worst = max(worst, a-int(other.high[i+offset]), int(other.low[i+offset])-a, b-int(e.high[i]), int(e.low[i])-b)
				}
			}
			sum += worst - shadeNoise
		}
	}
	return sum <= windowNoise
}

// unmatchedPixels marks, over an area of the given size, the middle of each window of the new
// picture that the old one does not have nearby.
func unmatchedPixels(before, after *image.RGBA, size image.Point) []bool {
	var shifts []image.Point
	resized := before.Rect.Size().Sub(after.Rect.Size())
	for y := min(resized.Y, 0) - farthest; y <= max(resized.Y, 0)+farthest; y++ {
		for x := min(resized.X, 0) - farthest; x <= max(resized.X, 0)+farthest; x++ {
			shifts = append(shifts, image.Pt(x, y))
		}
	}
	earlier, present := envelopeOf(before, size), envelopeOf(after, size)
	changed := make([]bool, size.X*size.Y)
	const inset = (windowSize - windowStep) / 2
	for y := 0; y < size.Y; y += windowStep {
		for x := 0; x < size.X; x += windowStep {
			corner := image.Pt(x-inset, y-inset)
			found := slices.IndexFunc(shifts, func(shift image.Point) bool { return present.matches(earlier, corner, shift) })
			if found >= 0 {
				shifts[0], shifts[found] = shifts[found], shifts[0] // the next window has most likely moved alike
				continue
			}
			for row := y; row < min(y+windowStep, size.Y); row++ {
				for column := x; column < min(x+windowStep, size.X); column++ {
					changed[row*size.X+column] = true
				}
			}
		}
	}
	return changed
}

package compare

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"testing"
)

// plot draws two axes and a few small points, the first of them at x.
func plot(x int, ink color.Color) image.Image {
	picture := image.NewRGBA(image.Rect(0, 0, 200, 150))
	fill := func(area image.Rectangle, with color.Color) {
		draw.Draw(picture, area, image.NewUniform(with), image.Point{}, draw.Src)
	}
	fill(picture.Rect, color.White)
	fill(image.Rect(10, 10, 11, 140), color.Black)
	fill(image.Rect(10, 140, 190, 141), color.Black)
	for i, at := range []int{x, 70, 113, 150} {
		fill(image.Rect(at, 20+25*i, at+4, 24+25*i), ink)
	}
	return picture
}

func TestImages(t *testing.T) {
	asPNG := func(picture image.Image, level png.CompressionLevel) []byte {
		var out bytes.Buffer
		if err := (&png.Encoder{CompressionLevel: level}).Encode(&out, picture); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	asJPEG := func(picture image.Image, quality int) []byte {
		var out bytes.Buffer
		if err := jpeg.Encode(&out, picture, &jpeg.Options{Quality: quality}); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	mask := func(class uint8) []byte {
		return asPNG(&image.Gray{Pix: []uint8{0, class}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}, png.BestSpeed)
	}
	depth := func(low uint8, level png.CompressionLevel) []byte {
		return asPNG(&image.Gray16{Pix: []uint8{200, low}, Stride: 2, Rect: image.Rect(0, 0, 1, 1)}, level)
	}
	blue := color.RGBA{31, 119, 180, 255}
	original := asPNG(plot(40, blue), png.BestSpeed)
	for name, c := range map[string]struct {
		want, got []byte
		same      bool
	}{
		"other compression":  {original, asPNG(plot(40, blue), png.NoCompression), true},
		"rounding":           {original, asPNG(plot(40, color.RGBA{32, 118, 181, 255}), png.BestSpeed), true},
		"other JPEG quality": {asJPEG(plot(40, blue), 95), asJPEG(plot(40, blue), 75), true},
		"a point moved":      {original, asPNG(plot(41, blue), png.BestSpeed), false},
		"moved in a JPEG":    {asJPEG(plot(40, blue), 95), asJPEG(plot(43, blue), 75), false},
		"another colour":     {original, asPNG(plot(40, color.RGBA{31, 140, 180, 255}), png.BestSpeed), false},
		"another size":       {original, asPNG(image.NewRGBA(image.Rect(0, 0, 2, 2)), png.BestSpeed), false},
		"another class":      {mask(1), mask(2), false},
		"another depth":      {depth(1, png.BestSpeed), depth(2, png.BestSpeed), false},
		"the same depth":     {depth(1, png.BestSpeed), depth(1, png.NoCompression), true},
		"cut short":          {original, original[:len(original)/2], false},
	} {
		if difference := Images(c.want, c.got, false); (difference == nil) != c.same {
			t.Errorf("%s: want same = %v", name, c.same)
		}
	}
	if got, want := Images(original, asPNG(plot(41, blue), png.BestSpeed), false).Summary, "8 of 30000 pixels differ, from (40, 20) to (44, 23)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSimilarImages(t *testing.T) {
	encode := func(picture image.Image, moved image.Point) []byte {
		canvas := image.NewRGBA(image.Rectangle{Max: picture.Bounds().Size().Add(moved)})
		draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)
		draw.Draw(canvas, picture.Bounds().Add(moved), picture, image.Point{}, draw.Src)
		var out bytes.Buffer
		if err := png.Encode(&out, canvas); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	blue := color.RGBA{31, 119, 180, 255}
	original := encode(plot(40, blue), image.Point{})
	for name, c := range map[string]struct {
		got  []byte
		same bool
	}{
		"shifted":           {encode(plot(42, blue), image.Pt(5, 1)), true},
		"a point elsewhere": {encode(plot(50, blue), image.Pt(0, 1)), false},
		"another colour":    {encode(plot(40, color.RGBA{255, 127, 14, 255}), image.Pt(0, 1)), false},
		"much larger":       {encode(plot(40, blue), image.Pt(40, 0)), false},
	} {
		if (Images(original, c.got, true) == nil) != c.same {
			t.Errorf("%s: want same = %v", name, c.same)
		}
		if Images(original, c.got, false).Picture() == nil {
			t.Errorf("%s: no difference is drawn for a resized picture", name)
		}
	}
}

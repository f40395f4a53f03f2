package main

import (
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A section is one table, and how it is measured.
type section struct {
	name, title, method string
	rows                []row
}

// A row is one figure. Where bench matches several results, it gives their range.
type row struct {
	what   string
	bench  string // as for path.Match, without "Benchmark"
	figure figure
	aim    aim
}

func (r row) function() string {
	name, _, _ := strings.Cut(r.bench, "/")
	return "Benchmark" + name
}

// A figure is a metric that a benchmark reports, and the words after its number.
type figure struct {
	metric, unit string
	inverse      bool // a ratio of times, shown as a ratio of speeds
}

// An aim bounds a figure. The zero aim is none.
type aim struct{ least, most float64 }

// results holds each metric of each benchmark that ran.
type results map[string]map[string]float64

var resultLine = regexp.MustCompile(`(?m)^Benchmark(\S+?)(?:-\d+)?[ \t]+\d+[ \t]+(.+)$`)

// parse reads the output of go test. Of two results with one name, the later counts.
func parse(output string) results {
	all := results{}
	for _, line := range resultLine.FindAllStringSubmatch(output, -1) {
		metrics := map[string]float64{}
		for pair := range slices.Chunk(strings.Fields(line[2]), 2) {
			if value, err := strconv.ParseFloat(pair[0], 64); err == nil && len(pair) == 2 {
				metrics[pair[1]] = value
			}
		}
		all[line[1]] = metrics
	}
	return all
}

// values returns a metric of each result that matches, in rising order.
func (all results) values(pattern string, f figure) (values []float64) {
	for name, metrics := range all {
		value, reported := metrics[f.metric]
		if matches, _ := path.Match(pattern, name); matches && reported {
			if f.inverse {
				value = 1 / value
			}
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

func (s section) render(all results) string {
	var b strings.Builder
	b.WriteString(s.method + "\n\n| What | Figure | Aim | Time | Peak memory |\n|---|---|---|---|---|\n")
	for i, r := range s.rows {
		values := all.values(r.bench, r.figure)
		if len(values) == 0 {
			fmt.Fprintf(&b, "| %s | not run | %s | | |\n", r.what, r.aim.judge(nil))
			continue
		}
		var took, peak string
		if i == 0 || s.rows[i-1].bench != r.bench { // or else the row above has them
			took = duration(all.values(r.bench, figure{metric: "ms"}))
			peak = span(all.values(r.bench, figure{metric: "peak-MB"}), " MB")
		}
		fmt.Fprintf(&b, "| %s | %s | %s | %s | %s |\n", r.what, span(values, r.figure.unit), r.aim.judge(values), took, peak)
	}
	return strings.ReplaceAll(b.String(), "  |", " |") // of empty cells
}

func (a aim) judge(values []float64) (verdict string) {
	switch {
	case a.least > 0:
		verdict = fmt.Sprintf("at least %g", a.least)
	case a.most > 0:
		verdict = fmt.Sprintf("at most %g", a.most)
	}
	if slices.ContainsFunc(values, func(v float64) bool { return v < a.least || a.most > 0 && v > a.most }) {
		verdict += ": **missed**"
	}
	return verdict
}

func duration(milliseconds []float64) string {
	if len(milliseconds) == 0 || milliseconds[0] < 1000 {
		return span(milliseconds, " ms")
	}
	return span([]float64{milliseconds[0] / 1000, milliseconds[len(milliseconds)-1] / 1000}, " s")
}

// span writes the range of sorted values.
func span(values []float64, unit string) string {
	if len(values) == 0 {
		return ""
	}
	low, high := number(values[0]), number(values[len(values)-1])
	if low == high {
		return low + unit
	}
	return low + " to " + high + unit
}

// number keeps three significant digits.
func number(v float64) string {
	if v >= 1000 {
		scale := math.Pow(10, math.Floor(math.Log10(v))-2)
		return fmt.Sprintf("%.0f", math.Round(v/scale)*scale)
	}
	return fmt.Sprintf("%.3g", v)
}

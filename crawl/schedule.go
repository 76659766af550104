package crawl

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

// Schedule is one of the timetables by which the server crawls a source. It may be written as its Cron alone.
type Schedule struct {
	// Cron has the five fields of a crontab, in the server's time zone unless CRON_TZ=Zone comes first. It may also be
	// hourly, daily, weekly, monthly, "every 90m" or off.
	Cron string `mapstructure:"cron" json:"cron"`
	// Mode is that of the runs. If it is empty, that is the source's.
	Mode Mode `mapstructure:"mode" json:"mode,omitempty"`
}

// UnmarshalText reads a schedule that is only its Cron.
func (s *Schedule) UnmarshalText(text []byte) error {
	*s = Schedule{Cron: string(text)}
	return nil
}

// Timetable is a [Schedule] that is ready to use.
type Timetable struct {
	Cron string
	Mode Mode
	// Next returns the first time in it after the given one.
	Next func(time.Time) time.Time
}

// Timetables checks the source's schedules, and returns those that are not off.
func (s Source) Timetables() ([]Timetable, error) {
	var timetables []Timetable
	for _, schedule := range s.Schedule {
		written := strings.TrimSpace(schedule.Cron)
		if slices.Contains([]string{"off", "false", "no", "never"}, strings.ToLower(written)) {
			if len(s.Schedule) > 1 {
				return nil, errors.New("schedule is off and also has times: keep one of the two")
			}
			break
		}
		times, err := parseCron(written)
		if err != nil {
			return nil, fmt.Errorf(`schedule %.60q cannot be used (%w): write daily, hourly, "every 6h", off, `+
				`or five cron fields such as "30 2 * * MON-FRI"`, written, err)
		}
		mode, err := ParseMode(string(cmp.Or(schedule.Mode, s.Updates.Mode)))
		if err != nil {
			return nil, fmt.Errorf("schedule %q: %w", written, err)
		}
		timetables = append(timetables, Timetable{written, mode, byWallClock(times)})
	}
	return timetables, nil
}

func parseCron(written string) (cron.Schedule, error) {
	words, zone := strings.Fields(written), ""
	if len(words) > 0 && strings.Contains(words[0], "=") {
		zone, words = words[0]+" ", words[1:]
	}
	if len(words) > 2 {
		words[len(words)-1] = sundayAsZero(words[len(words)-1])
	} else { // YAML does not allow the @ of a word such as @daily without quotes
		words = strings.Fields("@" + strings.TrimPrefix(strings.ToLower(strings.Join(words, " ")), "@"))
	}
	times, err := cron.ParseStandard(zone + strings.Join(words, " "))
	if err != nil {
		return nil, err
	}
	if _, every := times.(cron.ConstantDelaySchedule); every {
		if pause, _ := time.ParseDuration(words[len(words)-1]); pause < time.Second { // the library would make it 1s
			return nil, errors.New("the pause is under a second")
		}
	}
	if times.Next(time.Now()).IsZero() {
		return nil, errors.New("there is no such day")
	}
	return times, nil
}

// byWallClock returns the Next of a schedule, as cron has it for daylight saving: a time that the clocks skip comes when
// they change, and one that they repeat comes once. The library would drop the first and double the second.
func byWallClock(times cron.Schedule) func(time.Time) time.Time {
	const everyHour = 1<<24 - 1
	spec, ok := times.(*cron.SpecSchedule)
	if !ok || spec.Hour&everyHour == everyHour {
		return times.Next
	}
	steady := *spec
	steady.Location = time.UTC
	return func(after time.Time) time.Time {
		zone := spec.Location
		if zone == time.Local { // which to the library is that of the given time
			zone = after.Location()
		}
		for wall := steady.Next(withClockOf(after.In(zone), time.UTC)); !wall.IsZero(); wall = steady.Next(wall) {
			next := withClockOf(wall, zone)
			switch start, end := next.ZoneBounds(); withClockOf(next, time.UTC).Compare(wall) {
			case -1:
				next = end
			case +1:
				next = start
			}
			if next.After(after) {
				return next
			}
		}
		return time.Time{}
	}
}

// withClockOf returns the time at which a zone's clocks show what t's do.
func withClockOf(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}

// sundayAsZero respells the days of the week for the library, which lacks the 7 that a crontab allows for Sunday.
func sundayAsZero(days string) string {
	parts := strings.Split(days, ",")
	for i, part := range parts {
		if first, toSunday := strings.CutSuffix(part, "-7"); toSunday {
			parts[i] = first + "-6,0"
		} else if part == "7" {
			parts[i] = "0"
		}
	}
	return strings.Join(parts, ",")
}

// ParseMode reads a mode in any letter case.
func ParseMode(text string) (Mode, error) {
	mode := Mode(strings.ToLower(text))
	return mode, Updates{Mode: mode}.validate()
}

// Covers tells whether a run in this mode does all that one in the other would.
func (m Mode) Covers(other Mode) bool {
	rising := []Mode{Refresh, Rescan, Rebuild}
	return slices.Index(rising, m) >= slices.Index(rising, other)
}

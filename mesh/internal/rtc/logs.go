//go:build !js

package rtc

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/pion/logging"
)

// pionLogs passes pion's warnings and errors on at the debug level, since most
// are the ordinary noise of ICE. Left alone, pion would write to standard error.
type pionLogs struct{ logger *slog.Logger }

func (l pionLogs) NewLogger(scope string) logging.LeveledLogger {
	return pionLogs{l.logger.With("pion", scope)}
}

func (l pionLogs) Error(message string)              { l.logger.Debug(message) }
func (l pionLogs) Warn(message string)               { l.logger.Debug(message) }
func (l pionLogs) Errorf(format string, args ...any) { l.Warnf(format, args...) }

func (l pionLogs) Warnf(format string, args ...any) {
	if l.logger.Enabled(context.Background(), slog.LevelDebug) {
		l.logger.Debug(fmt.Sprintf(format, args...))
	}
}

func (pionLogs) Info(string)           {}
func (pionLogs) Infof(string, ...any)  {}
func (pionLogs) Debug(string)          {}
func (pionLogs) Debugf(string, ...any) {}
func (pionLogs) Trace(string)          {}
func (pionLogs) Tracef(string, ...any) {}

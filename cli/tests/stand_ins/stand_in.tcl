# What the stand-ins share. They build nothing, and their figures are made up.
#
# STAND_INS names a folder. Each piece of work is noted in its file `calls`, as `hls PLATFORM PE` or
# `compose PLATFORM PE_COUNT.. MHZ`. Each line of its file `rules` is `PATTERN: ACTION`, for the calls that match.

set here [file dirname [info script]]

proc slurp {path} {
  set file [open $path]
  try { read $file } finally { close $file }
}

proc spill {path text {mode w}} {
  file mkdir [file dirname $path]
  set file [open $path $mode]
  try { puts -nonewline $file $text } finally { close $file }
}

# The value of an option on the command line.
proc option {name} {
  lindex $::argv [lsearch -exact $::argv $name]+1
}

# A report from its template, with the caller's variables.
proc report {template} {
  uplevel 1 [list subst -nocommands [slurp [file join $::here $template]]]
}

proc rule {call} {
  foreach line [split [slurp $::env(STAND_INS)/rules] \n] {
    if {[regexp {(.*): (.*)} $line -> pattern action] && [string match $pattern $call]} { return $action }
  }
}

# Notes the call, and gives its action. `hang` lasts while the rule does.
proc begin {call log} {
  spill $log "stand-in: $call\n" a
  spill $::env(STAND_INS)/pids "[pid]\n" a
  spill $::env(STAND_INS)/calls "$call\n" a
  while {[rule $call] eq "hang"} { after 100 }
  if {[rule $call] eq "fail"} { fail $log "a valid licence was not found" }
  rule $call
}

proc fail {log cause} {
  spill $log "ERROR: \[Stand-in 1-1\] $cause\nERROR: \[Stand-in 1-2\] the run failed\n" a
  exit 1
}

proc platform_of {part} {
  expr {[string match xcu280* $part] ? "AU280" : "vc709"}
}

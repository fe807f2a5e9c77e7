# What the stand-ins for the vendors' programs share. They build nothing, and their figures are made up.
#
# A test links a stand-in into a folder on the PATH. So each stand-in follows its own link to find this
# file: `file normalize` resolves links only in a path's folders, hence the `/_` in its `source` line.
#
# The variable STAND_INS names a folder with three files:
#
#   calls   The stand-ins add a line for each piece of work, such as `hls vc709 kyber2_enc` or
#           `compose vc709 kyber2_enc_1 150`, which is one instance at 150 MHz.
#   pids    The stand-ins add their process ids.
#   rules   The test writes lines of the form `PATTERN: ACTION`, such as `compose * 150: hang`. The
#           first pattern that matches a call gives its action.
#
# Every stand-in that uses `start_call` knows two actions, and its own head lists any others.
#
#   hang    It waits for as long as the rule stays in the file.
#   fail    It writes an error about a licence to its log, and exits with 1.

set here [file dirname [info script]]

proc read_file {path} {
  set file [open $path]
  try { read $file } finally { close $file }
}

# Writes the file, and makes the folders above it.
proc write_file {path text {mode w}} {
  file mkdir [file dirname $path]
  set file [open $path $mode]
  try { puts -nonewline $file $text } finally { close $file }
}

proc append_file {path text} {
  write_file $path $text a
}

# Returns the word that follows `name` on the command line.
proc option {name} {
  lindex $::argv [lsearch -exact $::argv $name]+1
}

# Returns the text of a report in this folder, with the caller's variables filled in.
proc fill_template {name} {
  set template [read_file [file join $::here $name]]
  uplevel 1 [list subst -nocommands $template]
}

# Returns the action of the first rule that matches `call`, or nothing.
proc action_for {call} {
  foreach line [split [read_file $::env(STAND_INS)/rules] \n] {
    if {[regexp {(.*): (.*)} $line -> pattern action] && [string match $pattern $call]} {
      return $action
    }
  }
}

# Notes the call, carries out `hang` and `fail`, and returns any other action.
proc start_call {call log} {
  append_file $log "stand-in: $call\n"
  append_file $::env(STAND_INS)/pids "[pid]\n"
  append_file $::env(STAND_INS)/calls "$call\n"
  while {[action_for $call] eq "hang"} { after 100 }
  if {[action_for $call] eq "fail"} { fail $log "a valid licence was not found" }
  action_for $call
}

# Writes `cause` to the log as a vendor's program would, and exits with 1.
proc fail {log cause} {
  append_file $log "ERROR: \[Stand-in 1-1\] $cause\nERROR: \[Stand-in 1-2\] the run failed\n"
  exit 1
}

# Returns TaPaSCo's name of the platform that has the FPGA `part`.
proc platform_of {part} {
  expr {[string match xcu280* $part] ? "AU280" : "vc709"}
}

# Synthesises one kernel with the interface that TaPaSCo asks for. Every value comes from the
# environment, one item a line, so none is ever read as Tcl.
proc items {name} { split $::env(PQCHA_$name) \n }

proc synthesise {} {
    set top $::env(PQCHA_TOP)
    open_project -reset project
    set_top $top
    foreach file [items FILES] { add_files -cflags [join [items FLAGS]] [list $file] }
    open_solution -reset solution
    set_part $::env(PQCHA_PART)
    create_clock -period $::env(PQCHA_PERIOD)
    set ::pqcha_has_set_clock 1

    set_directive_interface -mode s_axilite $top
    set offset 0x20
    foreach name [items ARGUMENTS] {
        if {$name in [items POINTERS]} {
            # It matters only to structs, and newer releases lack it.
            catch { set_directive_data_pack $top $name }
            set_directive_interface -mode m_axi -bundle maxi_$name -offset slave $top $name
        }
        set_directive_interface -mode s_axilite -offset [format 0x%x $offset] $top $name
        incr offset 0x10
    }
    foreach file [items DIRECTIVES] { uplevel #0 [list source $file] }
    config_interface -m_axi_addr64
    csynth_design
}

if {[catch synthesise message]} {
    puts "ERROR: $message"
    exit 1
}
exit 0

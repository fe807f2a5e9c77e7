proc init_gui { IPINST } {
  ipgui::add_param $IPINST -name "Component_Name"
}

/// The AXI4 types that do not depend on the width of the data. `pqcha_axi.svh` declares the others.
package pqcha_axi_pkg;
  /// The values of AxBURST.
  typedef enum logic [1:0] {
    BurstFixed,
    BurstIncr,
    BurstWrap
  } burst_kind_e;

  /// The values of RRESP and BRESP.
  typedef enum logic [1:0] {
    RespOkay,
    RespExOkay,
    RespSlvErr,
    RespDecErr
  } resp_e;

  /// The payload of the AR or the AW channel.
  typedef struct packed {
    logic [63:0] addr;
    logic [7:0]  len;    // The burst has `len` + 1 beats.
    logic [2:0]  size;   // A beat has 2^`size` bytes.
    logic [1:0]  burst;
  } burst_t;

  /// What a master drives on the AR and R channels.
  typedef struct packed {
    logic   ar_valid;
    burst_t ar;
    logic   r_ready;
  } read_req_t;

  /// What a slave drives on the AW, W and B channels.
  typedef struct packed {
    logic       aw_ready;
    logic       w_ready;
    logic       b_valid;
    logic [1:0] b_resp;
  } write_rsp_t;
endpackage

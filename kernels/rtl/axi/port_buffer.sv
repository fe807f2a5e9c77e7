/// Stands between a kernel that makes one access at a time and a 64-bit AXI4 master, and hides the latency.
///
/// A read fetches its whole line of 64 bytes in one burst. A write is answered at once, and joins others to
/// the same word. The kernel's data lies in the lowest lanes whatever its address, as Bambu puts it, and no
/// access crosses a word.
module port_buffer #(
    parameter int Width = 64  // of the kernel's data: 8, 16, 32 or 64
) (
    input  logic clk_i,
    input  logic rst_ni,
    input  logic flush_i,  // write out what is held, and forget the line
    output logic idle_o,   // nothing is held, and the memory has answered everything
    output logic error_o,  // it refuses an access in this cycle

    input  logic               read_valid_i,
    output logic               read_ready_o,
    input  logic [       63:0] read_address_i,
    output logic               data_valid_o,
    input  logic               data_ready_i,
    output logic [  Width-1:0] data_o,
    input  logic               write_valid_i,
    output logic               write_ready_o,
    input  logic [       63:0] write_address_i,
    input  logic [  Width-1:0] write_data_i,
    input  logic [Width/8-1:0] write_strobes_i,
    output logic               written_valid_o,
    input  logic               written_ready_i,

    output logic        arvalid_o,
    input  logic        arready_i,
    output logic [63:0] araddr_o,   // of a burst of 8 words
    input  logic        rvalid_i,   // always ready
    input  logic [63:0] rdata_i,
    input  logic [ 1:0] rresp_i,
    output logic        awvalid_o,
    input  logic        awready_i,
    output logic [63:0] awaddr_o,   // of one word
    output logic        wvalid_o,
    input  logic        wready_i,
    output logic [63:0] wdata_o,
    output logic [ 7:0] wstrb_o,
    input  logic        bvalid_i,   // always ready
    input  logic [ 1:0] bresp_i
);
  logic [63:0] line_q[8];
  logic [63:6] tag_q;
  logic [3:0] filled_q;  // words of the line that have come
  logic has_line_q, is_fetching;

  logic [63:3] word_q;  // the address of the word that is held
  logic [4:0] outstanding_q;
  logic is_holding, is_sending, is_written, is_hit, is_same_word, sending, fetching;
  logic [63:0] shifted_data;
  logic [7:0] shifted_strobes;

  assign is_fetching = filled_q != 8;
  assign is_holding = wstrb_o != 0;
  assign is_sending = awvalid_o || wvalid_o;
  assign is_written = !is_holding && outstanding_q == 0;
  assign idle_o = is_written && !is_fetching;
  assign error_o = (rvalid_i && rresp_i != 0) || (bvalid_i && bresp_i != 0);

  // A write drops the line, so a hit is never stale. A miss waits until the memory has every write.
  assign is_hit = has_line_q && read_address_i[63:6] == tag_q;
  assign read_ready_o = is_hit && 4'(read_address_i[5:3]) < filled_q && !data_valid_o;
  assign fetching = read_valid_i && !is_hit && idle_o && !write_valid_i;
  assign araddr_o = {tag_q, 6'b0};

  assign is_same_word = write_address_i[63:3] == word_q;
  assign sending = is_holding && !is_sending && outstanding_q != '1
      && (flush_i || read_valid_i || wstrb_o == '1 || (write_valid_i && !is_same_word));
  assign write_ready_o = (!is_holding || is_same_word) && !is_sending && !sending && !written_valid_o;
  assign shifted_data = 64'(write_data_i) << 8 * write_address_i[2:0];
  assign shifted_strobes = 8'(write_strobes_i) << write_address_i[2:0];
  assign awaddr_o = {word_q, 3'b0};

  always_ff @(posedge clk_i) begin
    if (arready_i) arvalid_o <= 1'b0;
    if (fetching) {arvalid_o, has_line_q, tag_q, filled_q} <= {2'b11, read_address_i[63:6], 4'd0};
    if (rvalid_i) begin
      line_q[filled_q[2:0]] <= rdata_i;
      filled_q <= filled_q + 1;
    end
    if (data_ready_i) data_valid_o <= 1'b0;
    if (read_valid_i && read_ready_o) begin
      data_valid_o <= 1'b1;
      data_o <= Width'(line_q[read_address_i[5:3]] >> 8 * read_address_i[2:0]);
    end

    if (awready_i) awvalid_o <= 1'b0;
    if (wready_i) wvalid_o <= 1'b0;
    if (sending) {awvalid_o, wvalid_o} <= 2'b11;
    if (is_sending && (awready_i || !awvalid_o) && (wready_i || !wvalid_o)) wstrb_o <= '0;
    outstanding_q <= outstanding_q + 5'(sending) - 5'(bvalid_i);
    if (written_ready_i) written_valid_o <= 1'b0;
    if (write_valid_i && write_ready_o) begin
      {written_valid_o, has_line_q, word_q} <= {2'b10, write_address_i[63:3]};
      wstrb_o <= wstrb_o | shifted_strobes;
      for (int b = 0; b < 8; b++) if (shifted_strobes[b]) wdata_o[8*b+:8] <= shifted_data[8*b+:8];
    end

    if (flush_i) has_line_q <= 1'b0;
    if (!rst_ni) begin
      {arvalid_o, data_valid_o, awvalid_o, wvalid_o, written_valid_o, has_line_q} <= '0;
      {wstrb_o, outstanding_q, filled_q} <= {8'b0, 5'b0, 4'd8};
    end
  end
endmodule

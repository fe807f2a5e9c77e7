`include "pqcha_axi.svh"

/// Breaks the rule of one assertion, so that the assertion is seen to fire.
///
/// The plusarg `+break=INSTANCE.ASSERTION` names it, and `kernels/test-rtl.sh` makes one run for each
/// label of the case statement below. With no such plusarg, the blocks stay idle and nothing may fire.
module pqcha_assertions_tb
  import pqcha_pe_pkg::*;
(
    input  logic clk_i,
    output logic done_o
);
  `PQCHA_CONTROL_TYPES(32)
  `PQCHA_MASTER_TYPES(64)

  /// Every input that a broken stimulus drives. All zeros break no rule.
  struct packed {
    logic        fifo_push;
    logic        fifo_wipe;
    logic        fifo_data;
    logic        stream_valid;
    logic [7:0]  stream_data;
    logic        group_valid;
    logic [3:0]  group_units;
    logic        poly_claim;
    logic        poly_write;
    logic [11:0] poly_coefficient;
    logic        poly_free;
    logic        step_done;
    logic        read_valid;
    logic [2:0]  read_address;
    logic        finish;
  } stimulus;

  control_req_t control_req;
  read_rsp_t read_rsp;
  pqcha_axi_pkg::write_rsp_t write_rsp;
  logic rst_n;

  // Only the assertions of these blocks matter here, and none of their outputs.
  /* verilator lint_off PINMISSING */
  pqcha_fifo #(
      .Bits(1),
      .Words(4)
  ) fifo (
      .clk_i,
      .rst_ni(rst_n),
      .wipe_i(stimulus.fifo_wipe),
      .push_i(stimulus.fifo_push),
      .data_i(stimulus.fifo_data),
      .ready_i(1'b0)
  );

  pqcha_width_converter #(
      .InBits(8),
      .OutBits(4)
  ) converter (
      .clk_i,
      .rst_ni(rst_n),
      .valid_i(stimulus.stream_valid),
      .data_i(stimulus.stream_data),
      .ready_i(1'b0)
  );

  pqcha_packer packer (
      .clk_i,
      .rst_ni(rst_n),
      .valid_i(stimulus.group_valid),
      .units_i(stimulus.group_units),
      .bits_i('0)
  );

  pqcha_poly_queue #(.Width(2)) poly_queue (
      .clk_i,
      .rst_ni(rst_n),
      .claim_i(stimulus.poly_claim),
      .write_i(stimulus.poly_write),
      .data_i({12'd0, stimulus.poly_coefficient}),
      .poly_i('0),
      .index_i('0),
      .free_i(5'(stimulus.poly_free))
  );

  pqcha_sequencer sequencer (
      .clk_i,
      .rst_ni(rst_n),
      .batch_i('{same_key: 0, count: 1}),
      .table_i('0),
      .lines_i('0),
      .done_i(stimulus.step_done)
  );

  pqcha_pe_shell #(
      .HasBatches(1),
      .control_req_t(control_req_t),
      .control_rsp_t(control_rsp_t),
      .read_rsp_t(read_rsp_t),
      .write_req_t(write_req_t)
  ) shell (
      .clk_i,
      .rst_ni(rst_n),
      .control_req_i(control_req),
      .read_rsp_i(read_rsp),
      .write_rsp_i(write_rsp),
      .refuse_i(1'b0),
      .finish_i(stimulus.finish),
      .result_i(64'd0),
      .read_valid_i(stimulus.read_valid),
      .read_address_i(64'(stimulus.read_address)),
      .read_bytes_i(32'd8),
      .read_word_ready_i(1'b1),
      .write_valid_i(1'b0),
      .write_address_i('0),
      .write_bytes_i('0),
      .write_word_valid_i(1'b0),
      .write_word_i('0),
      .status_valid_i(1'b0),
      .status_i(StatusDone)
  );
  /* verilator lint_on PINMISSING */

  /// Writes 1 to a register of the shell, which takes a write in its second cycle.
  task automatic write_one(logic [11:0] offset);
    control_req = '{aw_valid: 1, aw_addr: offset, w_valid: 1, w_data: 1, w_strb: '1, b_ready: 1, default: '0};
    repeat (2) @(negedge clk_i);
    control_req.aw_valid = 0;
    control_req.w_valid = 0;
    repeat (2) @(negedge clk_i);
  endtask

  /// Starts a batch of one operation.
  task automatic start_job();
    write_one(12'h30);
    write_one(12'h00);
  endtask

  task automatic break_rule(string rule);
    case (rule)
      // Handshakes.
      "converter.in_stays_valid": begin
        stimulus.stream_valid = 1;
        @(negedge clk_i);
        stimulus.stream_valid = 0;
      end
      "converter.in_stays_stable": begin
        stimulus.stream_valid = 1;
        @(negedge clk_i);
        stimulus.stream_data = 8'h10;
      end
      "shell.control.aw_stays_valid": begin
        control_req.aw_valid = 1;
        @(negedge clk_i);
        control_req.aw_valid = 0;
      end
      "shell.reader.data_was_requested": begin
        start_job();
        read_rsp.r_valid = 1;
      end
      "shell.writer.response_was_requested": begin
        start_job();
        write_rsp.b_valid = 1;
      end
      "sequencer.only_a_valid_step_is_done": stimulus.step_done = 1;

      // Queues.
      "fifo.never_overflows": stimulus.fifo_push = 1;
      "poly_queue.never_overflows": stimulus.poly_claim = 1;
      "poly_queue.never_underflows": stimulus.poly_free = 1;
      "poly_queue.only_a_claimed_place_is_written": stimulus.poly_write = 1;

      // Wipes.
      "fifo.wipes_only_in_reset": stimulus.fifo_wipe = 1;
      "fifo.wipes_with_zeros": begin
        rst_n = 0;
        stimulus.fifo_wipe = 1;
        stimulus.fifo_data = 1;
      end

      // Ranges.
      "packer.units_is_in_range": begin
        stimulus.group_valid = 1;
        stimulus.group_units = 0;
      end
      "poly_queue.gen_range[0].coefficient_is_in_range": begin
        stimulus.poly_claim = 1;
        stimulus.poly_write = 1;
        stimulus.poly_coefficient = 3329;
      end
      "shell.reader.splitter.address_is_aligned": begin
        start_job();
        stimulus.read_valid = 1;
        stimulus.read_address = 4;
      end

      // The shell's rules for a job.
      "shell.transfers_belong_to_a_job": stimulus.read_valid = 1;
      "shell.each_operation_has_a_status": begin
        start_job();
        stimulus.finish = 1;
      end

      default: $fatal(1, "no stimulus breaks %s", rule);
    endcase
  endtask

  initial begin
    string rule;
    done_o = 0;
    rst_n = 0;
    stimulus = '0;
    control_req = '0;
    read_rsp = '0;
    write_rsp = '0;
    repeat (4) @(negedge clk_i);
    rst_n = 1;
    repeat (2) @(negedge clk_i);

    if ($value$plusargs("break=%s", rule)) begin
      break_rule(rule);
      repeat (8) @(negedge clk_i);
      $fatal(1, "no assertion has fired");
    end
    done_o = 1;
  end
endmodule

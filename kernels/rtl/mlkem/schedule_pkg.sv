/// What each unit does in one operation, line by line (FIPS 203, Algorithms 13 to 18; Kyber 3.02, 7 to 9).
///
/// Each unit goes through its own table, operation after operation, and waits only for its queues. No
/// table depends on data. The NTTs need none: they transform whatever they are given.
package schedule_pkg;
  // Each table looks at only some fields of a job, and takes its numbers as integers.
  /* verilator lint_off UNUSEDSIGNAL */
  import mlkem_pkg::*;

  typedef struct packed {repeat_t times; fetch_t step;} fetch_line_t;
  typedef struct packed {repeat_t times; hash_t step;} hash_line_t;
  typedef struct packed {repeat_t times; decode_t step;} decode_line_t;
  typedef struct packed {repeat_t times; multiply_t step;} multiply_line_t;
  typedef struct packed {repeat_t times; encode_t step;} encode_line_t;
  typedef struct packed {repeat_t times; store_t step;} store_line_t;

  // Table 2, and sizes in words.
  function automatic int eta1(int k); return k == 2 ? 3 : 2; endfunction
  function automatic int du(int k); return k == 4 ? 11 : 10; endfunction
  function automatic int dv(int k); return k == 4 ? 5 : 4; endfunction
  function automatic int ct_words(int k); return 4 * (du(k) * k + dv(k)); endfunction
  /// Items of an array lie a multiple of 64 bytes apart.
  function automatic int stride(int words); return (words + 7) / 8 * 8; endfunction

  /// A line is taken `n` times, if `condition` holds.
  function automatic repeat_t times(int n, logic condition = 1); return {1'b0, condition ? 5'(n) : 5'd0}; endfunction
  function automatic repeat_t last(int n, logic condition = 1); return {1'b1, condition ? 5'(n) : 5'd0}; endfunction

  function automatic fetch_t read(input_e buffer, int offset, int words, logic [2:0] readers);
    return {buffer, 9'(offset), 8'(words), readers};
  endfunction

  function automatic fetch_t move_on(input_e buffer, int words);
    return read(buffer, stride(words), 0, '0);
  endfunction

  function automatic fetch_line_t fetcher_line(job_t job, int k, place_t at);
    int t = 48 * k;
    logic [2:0] t_readers = ToDecoder | (job.op == Decaps && job.round3 ? '0 : ToHasher);
    case ({job.op, at.line})
      {Keygen, 4'd0}: return {times(1), read(FromData, 0, 8, ToHasher)};  // d, z
      {Keygen, 4'd1}: return {last(1), move_on(FromData, 8)};

      {Encaps, 4'd0}: return {times(1, at.new_key), read(FromKey, t, 4, ToHasher)};  // rho
      {Encaps, 4'd1}: return {times(1, at.new_key), read(FromKey, 0, t, t_readers)};
      {Encaps, 4'd2}: return {times(1), read(FromData, 0, 4, ToHasher)};  // m
      {Encaps, 4'd3}: return {times(1), move_on(FromKey, t + 4)};
      {Encaps, 4'd4}: return {last(1), move_on(FromData, 4)};

      {Decaps, 4'd0}: return {times(1, at.new_key), read(FromKey, 2 * t, 12, ToHasher)};  // rho, H(ek), z
      {Decaps, 4'd1}: return {times(1), read(FromData, 0, ct_words(k), ToHasher | ToDecoder | ToComparison)};
      {Decaps, 4'd2}: return {times(1, at.new_key), read(FromKey, 0, t, ToDecoder)};  // s
      {Decaps, 4'd3}: return {times(1, at.new_key), read(FromKey, t, t, t_readers)};
      {Decaps, 4'd4}: return {times(1), move_on(FromKey, 2 * t + 12)};
      default:        return {last(1), move_on(FromData, ct_words(k))};
    endcase
  endfunction

  /// `fn` of `first` and `second`, of which a stream has `words`.
  function automatic hash_t hash(function_e fn, value_e first, value_e second, int words, value_e to,
                                 logic [4:0] takers = '0);
    return {fn, first, second, 8'(words), fn == J ? 24'h1f : 24'h06, 5'd4, to, takers};
  endfunction

  function automatic hash_t copy(value_e from, value_e to, logic [4:0] takers = '0);
    return hash(Copy, from, Nowhere, 4, to, takers);
  endfunction

  function automatic hash_t prf(int eta, logic [3:0] nonce);
    return {J, Sigma, Nowhere, 8'd4, 16'h1f, 4'd0, nonce, 5'(8 * eta), Nowhere, ToNoise};
  endfunction

  /// Entry n of the matrix, row by row. An encryption needs the transpose.
  function automatic hash_t xof(job_t job, int k, logic [3:0] n);
    logic [7:0] row = '0, column = '0;
    for (int m = 0; m < k * k; m++) if (n == 4'(m)) {row, column} = {8'(m / k), 8'(m % k)};
    return {Xof, Rho, Nowhere, 8'd4, 8'h1f, job.op == Keygen ? {row, column} : {column, row}, 5'd4, Nowhere, 5'd0};
  endfunction

  /// The first hasher, which samples the matrix only if it is `alone`.
  function automatic hash_line_t hasher_line(job_t job, int k, place_t at, logic alone);
    logic r3 = job.round3;
    hash_t seeds = hash(G, Fetched, Nowhere, 4, Rho, ToMatrix), matrix = xof(job, k, at.turn);
    if (!r3) seeds.tail = {16'h06, 8'(k)};
    case ({job.op, at.line})
      {Keygen, 4'd0}:  return {times(1), seeds};
      {Keygen, 4'd1}:  return {times(2 * k), prf(eta1(k), at.turn)};  // s, e
      {Keygen, 4'd2}:  return {times(k * k, alone), matrix};
      {Keygen, 4'd3}:  return {times(2), copy(Rho, Nowhere, ToStorer)};
      {Keygen, 4'd4}:  return {times(1), hash(H, Encoded, Rho, 48 * k, Nowhere, ToStorer)};
      {Keygen, 4'd5}:  return {last(1), copy(Fetched, Nowhere, ToStorer)};  // z

      {Encaps, 4'd0}:  return {times(1, at.new_key), copy(Fetched, Rho, ToMatrix)};
      {Encaps, 4'd1}:  return {times(1, at.new_key), hash(H, Fetched, Rho, 48 * k, KeyHash)};
      {Encaps, 4'd2}:  return {times(1), hash(r3 ? H : Copy, Fetched, Nowhere, 4, M, ToMessage)};
      {Encaps, 4'd3}:  return {times(1), hash(G, M, KeyHash, 4, K)};
      {Encaps, 4'd4}:  return {times(k), prf(eta1(k), at.turn)};  // y
      {Encaps, 4'd5}:  return {times(k + 1), prf(2, 4'(k) + at.turn)};  // e1, e2
      {Encaps, 4'd6}:  return {times(k * k, alone && at.new_key), matrix};
      {Encaps, 4'd7}:  return {times(1, r3), hash(H, Encoded, Nowhere, ct_words(k), Spare)};
      {Encaps, 4'd8}:  return {last(1), hash(r3 ? J : Copy, K, r3 ? Spare : Nowhere, 4, Nowhere, ToStorer)};

      {Decaps, 4'd0}:  return {times(1, at.new_key), copy(Fetched, Rho, ToMatrix)};
      {Decaps, 4'd1}:  return {times(1, at.new_key), copy(Fetched, KeyHash)};
      {Decaps, 4'd2}:  return {times(1, at.new_key), copy(Fetched, Z)};
      {Decaps, 4'd3}:  return {times(1), r3 ? hash(H, Fetched, Nowhere, ct_words(k), Spare)
                                            : hash(J, Z, Fetched, ct_words(k), Spare)};
      {Decaps, 4'd4}:  return {times(1, at.new_key && !r3), hash(H, Fetched, Rho, 48 * k, Nowhere, ToKeyCheck)};
      {Decaps, 4'd5}:  return {times(k * k, alone && at.new_key), matrix};
      {Decaps, 4'd6}:  return {times(1), copy(Encoded, M, ToMessage)};
      {Decaps, 4'd7}:  return {times(1), hash(G, M, KeyHash, 4, K)};
      {Decaps, 4'd8}:  return {times(k), prf(eta1(k), at.turn)};
      {Decaps, 4'd9}:  return {times(k + 1), prf(2, 4'(k) + at.turn)};
      default:         return {last(1), hash(r3 ? J : Copy, Chosen, r3 ? Spare : Nowhere, 4, Nowhere, ToStorer)};
    endcase
  endfunction

  /// How many of the first `entries` of the matrix fall to sampler `unit`: they are dealt out in turn.
  function automatic int share(int entries, int unit, int units);
    return (entries + units - 1 - unit) / units;
  endfunction

  /// Each further hasher.
  function automatic hash_line_t sampler_line(job_t job, int k, place_t at, int unit, int units);
    case (at.line)
      4'd0:    return {times(1, at.new_key), copy(Fetched, Rho)};
      default: return {last(share(k * k, unit, units), at.new_key), xof(job, k, 4'(units * at.turn + unit))};
    endcase
  endfunction

  function automatic decode_t decode(form_e form, int bits, queue_e queue, logic reports = 0);
    return {form, 4'(bits), queue, reports};
  endfunction

  function automatic decode_line_t decoder_line(job_t job, int k, place_t at);
    logic checks = !job.round3 && at.turn == 4'(k - 1);
    case ({job.op, at.line})
      {Keygen, 4'd0}: return {last(2 * k), decode(SampleCbd, 2 * eta1(k), ToNtt)};  // s, e

      {Encaps, 4'd0}: return {times(k, at.new_key), decode(ByteDecode, 12, ToKeys, checks)};  // t
      {Encaps, 4'd1}: return {times(k), decode(SampleCbd, 2 * eta1(k), ToNtt)};  // y

      {Decaps, 4'd0}: return {times(k), decode(Decompress, du(k), ToNtt)};  // u
      {Decaps, 4'd1}: return {times(1), decode(Decompress, dv(k), ToAddends)};  // v
      {Decaps, 4'd2}: return {times(2 * k, at.new_key), decode(ByteDecode, 12, ToKeys)};  // s, t
      {Decaps, 4'd3}: return {times(k), decode(SampleCbd, 2 * eta1(k), ToNtt)};  // y

      default:        return {last(k + 1), decode(SampleCbd, 4, ToAddends)};  // e1, e2
    endcase
  endfunction

  function automatic multiply_line_t multiplier_line(job_t job, int k, place_t at);
    logic ends_matrix = at.turn == 4'(k - 1);
    logic [3:0] row_start = '0;
    multiply_t row, s_hat, t_hat, w, v;
    for (int i = 1; i < k; i++) if (at.turn == 4'(i)) row_start = 4'(i * k);

    s_hat = '{adds: 1, added: 3'(at.turn), is_final: 1, default: '0};
    row = '{terms: 3'(k), of_matrix: 1, first: row_start, frees_matrix: ends_matrix && at.drops_key, default: '0};
    t_hat = row;
    {t_hat.adds, t_hat.added, t_hat.is_final} = {1'b1, 3'(k) + 3'(at.turn), 1'b1};
    t_hat.frees_vector = ends_matrix ? 4'(2 * k) : '0;
    w = '{terms: 3'(k), frees_vector: 4'(k), default: '0};
    v = w;
    v.first = job.op == Decaps ? 4'(k) : '0;
    v.frees_keys = !at.drops_key ? '0 : job.op == Decaps ? 4'(2 * k) : 4'(k);

    case ({job.op, at.line})
      {Keygen, 4'd0}: return {times(k), s_hat};  // s alone, to be encoded
      {Keygen, 4'd1}: return {last(k), t_hat};   // A s + e
      {Decaps, 4'd0}: return {times(1), w};      // s u
      {Decaps, 4'd1},
      {Encaps, 4'd0}: return {times(k), row};    // A y
      default:        return {last(1), v};       // t y
    endcase
  endfunction

  function automatic encode_t encode(sum_e sum, int bits, logic [2:0] uses, logic keeps = 0);
    return {sum, 4'(bits), uses, keeps};
  endfunction

  function automatic encode_line_t encoder_line(job_t job, int k, place_t at);
    logic [2:0] c = job.op == Decaps ? Compared : job.round3 ? Stored | Hashed : Stored;
    case ({job.op, at.line})
      {Keygen, 4'd0}: return {times(k), encode(Alone, 12, Stored)};  // s
      // Each polynomial of t goes into ek, and again into dk.
      {Keygen, 4'd1}: return {last(2 * k), at.turn[0] ? encode(Alone, 12, Stored)
                                                      : encode(Alone, 12, Stored | Hashed, 1)};
      {Decaps, 4'd0}: return {times(1), encode(MinusV, 1, Hashed)};  // m
      {Decaps, 4'd1},
      {Encaps, 4'd0}: return {times(k), encode(PlusNoise, du(k), c)};  // u
      default:        return {last(1), encode(PlusMessage, dv(k), c)};  // v
    endcase
  endfunction

  function automatic store_t store(giver_e giver, output_e buffer, int words);
    return {giver, buffer, 6'(words)};
  endfunction

  function automatic store_line_t storer_line(job_t job, int k, place_t at);
    output_e both = at.turn[0] ? Secret : Public;
    case ({job.op, at.line})
      {Keygen, 4'd0}: return {times(k), store(OfEncoder, Secret, 48)};  // s
      {Keygen, 4'd1}: return {times(2 * k), store(OfEncoder, both, 48)};  // t
      {Keygen, 4'd2}: return {times(2), store(OfHasher, both, 4)};  // rho
      {Keygen, 4'd3}: return {times(1), store(OfHasher, Secret, 8)};  // H(ek), z

      {Encaps, 4'd0},
      {Decaps, 4'd0}: return {times(1, at.new_key && !job.round3), store(OfKeyCheck, Statuses, 0)};
      {Encaps, 4'd1}: return {times(k), store(OfEncoder, Public, 4 * du(k))};  // u
      {Encaps, 4'd2}: return {times(1), store(OfEncoder, Public, 4 * dv(k))};  // v
      {Encaps, 4'd3},
      {Decaps, 4'd1}: return {times(1), store(OfHasher, Secret, 4)};  // K

      default:        return {last(1), store(OfStatus, Statuses, 0)};
    endcase
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */
endpackage

/// What each unit does in one operation, line by line (FIPS 203, Algorithms 13 to 18; Kyber 3.02,
/// Algorithms 7 to 9).
///
/// Each unit goes through its own table, operation after operation, and waits only for its queues. No
/// table depends on data. The NTTs need none, since they transform whatever they are given.
///
/// A table is a function of the job, of k and of the unit's position `at`. Each of its lines reads
/// `{how often, step}`, and the comment behind it names the value that the step is about.
package pqcha_mlkem_schedule_pkg;
  // Each table looks at only some fields of a job, and takes its numbers as integers.
  /* verilator lint_off UNUSEDSIGNAL */
  import pqcha_pe_pkg::*;
  import pqcha_mlkem_pkg::*;

  typedef logic [$bits(repeat_t)+$bits(fetch_t)-1:0] fetch_line_t;
  typedef logic [$bits(repeat_t)+$bits(hash_t)-1:0] hash_line_t;
  typedef logic [$bits(repeat_t)+$bits(expand_t)-1:0] expand_line_t;
  typedef logic [$bits(repeat_t)+$bits(decode_t)-1:0] decode_line_t;
  typedef logic [$bits(repeat_t)+$bits(multiply_t)-1:0] multiply_line_t;
  typedef logic [$bits(repeat_t)+$bits(encode_t)-1:0] encode_line_t;
  typedef logic [$bits(repeat_t)+$bits(store_t)-1:0] store_line_t;

  // The parameters of FIPS 203, Table 2. Eta2 is always 2.

  function automatic int eta1(int k);
    return k == 2 ? 3 : 2;
  endfunction

  function automatic int du(int k);
    return k == 4 ? 11 : 10;
  endfunction

  function automatic int dv(int k);
    return k == 4 ? 5 : 4;
  endfunction

  /// The words of the ciphertext.
  function automatic int ct_words(int k);
    return 4 * (du(k) * k + dv(k));
  endfunction

  /// The words of an encoded vector, which is s or t.
  function automatic int vector_words(int k);
    return 48 * k;
  endfunction

  /// The line is taken `n` times if `condition` holds, and is skipped otherwise.
  function automatic repeat_t times(int n, logic condition = 1);
    return '{is_last: 1'b0, times: condition ? 5'(n) : 5'd0};
  endfunction

  /// The same for the last line of an operation.
  function automatic repeat_t last(int n, logic condition = 1);
    return '{is_last: 1'b1, times: condition ? 5'(n) : 5'd0};
  endfunction

  // The fetcher.

  function automatic fetch_t read(input_e buffer, int offset, int words, logic [2:0] sinks);
    return '{buffer: buffer, offset: 9'(offset), words: 8'(words), sinks: sinks};
  endfunction

  /// Moves past an input of `words`. The inputs of a batch lie a multiple of 64 bytes apart.
  function automatic fetch_t move_on(input_e buffer, int words);
    return read(buffer, (words + 7) / 8 * 8, 0, '0);
  endfunction

  function automatic fetch_line_t fetcher_line(job_t job, int k, position_t at);
    int vector = vector_words(k);
    // A decapsulation of round 3 has no key check, and so does not hash t.
    logic [2:0] t_sinks = ToDecoder | (job.op == Decaps && job.round3 ? '0 : ToHasher);
    logic [2:0] c_sinks = ToHasher | ToDecoder | ToComparison;

    case ({job.op, at.line})
      {Keygen, 4'd0}: return {times(1), read(FromData, 0, 8, ToHasher)};  // d, z
      {Keygen, 4'd1}: return {last(1), move_on(FromData, 8)};

      {Encaps, 4'd0}: return {times(1, at.new_key), read(FromKey, vector, 4, ToHasher)};  // rho
      {Encaps, 4'd1}: return {times(1, at.new_key), read(FromKey, 0, vector, t_sinks)};  // t
      {Encaps, 4'd2}: return {times(1), read(FromData, 0, 4, ToHasher)};  // m
      {Encaps, 4'd3}: return {times(1), move_on(FromKey, vector + 4)};
      {Encaps, 4'd4}: return {last(1), move_on(FromData, 4)};

      {Decaps, 4'd0}: return {times(1, at.new_key), read(FromKey, 2 * vector, 12, ToHasher)};  // rho, H(ek), z
      {Decaps, 4'd1}: return {times(1), read(FromData, 0, ct_words(k), c_sinks)};  // c
      {Decaps, 4'd2}: return {times(1, at.new_key), read(FromKey, 0, vector, ToDecoder)};  // s
      {Decaps, 4'd3}: return {times(1, at.new_key), read(FromKey, vector, vector, t_sinks)};  // t
      {Decaps, 4'd4}: return {times(1), move_on(FromKey, 2 * vector + 12)};
      default:        return {last(1), move_on(FromData, ct_words(k))};
    endcase
  endfunction

  // The hashers.

  /// Computes 32 bytes of `fn` of `first` and `second`. If one of those is a stream, it has `words`.
  function automatic hash_t hash(function_e fn, value_e first, value_e second, int words, value_e to,
                                 logic [5:0] sinks = '0);
    return '{
        fn: fn,
        first: first,
        second: second,
        stream_words: 8'(words),
        tail: fn == J ? 24'h1f : 24'h06,
        output_words: 5'd4,
        to: to,
        sinks: sinks
    };
  endfunction

  function automatic hash_t copy(value_e from, value_e to, logic [5:0] sinks = '0);
    return hash(Copy, from, Nowhere, 4, to, sinks);
  endfunction

  /// The bytes behind the seed for one polynomial of noise.
  function automatic logic [23:0] prf_tail(logic [3:0] nonce);
    return {16'h1f, 8'(nonce)};
  endfunction

  /// The same for entry n of the matrix, counted row by row. An encryption needs the transpose.
  function automatic logic [23:0] xof_tail(job_t job, int k, logic [3:0] n);
    logic [7:0] row = '0;
    logic [7:0] column = '0;
    // Only constants are divided here, so this becomes a small table.
    for (int entry = 0; entry < k * k; entry++) begin
      if (n == 4'(entry)) begin
        row = 8'(entry / k);
        column = 8'(entry % k);
      end
    end
    return job.op == Keygen ? {8'h1f, row, column} : {8'h1f, column, row};
  endfunction

  /// Computes the bytes for one polynomial of noise.
  function automatic hash_t prf(int eta, logic [3:0] nonce);
    hash_t step = hash(J, Sigma, Nowhere, 4, Nowhere, ToNoise);
    step.tail = prf_tail(nonce);
    step.output_words = 5'(8 * eta);
    return step;
  endfunction

  /// Samples entry n of the matrix.
  function automatic hash_t xof(job_t job, int k, logic [3:0] n);
    hash_t step = hash(Xof, Rho, Nowhere, 4, Nowhere);
    step.tail = xof_tail(job, k, n);
    return step;
  endfunction

  /// The first hasher's table for a key generation. It leaves the matrix and the noise to other `units`, if
  /// there are such.
  function automatic hash_line_t keygen_hasher_line(job_t job, int k, position_t at, int units);
    hash_t seeds = hash(G, Fetched, Nowhere, 4, Rho, ToMatrix);

    // With a noise hasher, G alone sets the next key going. So a batch runs it before it finishes the key
    // before, whose rho and z wait in M and Z meanwhile.
    logic finishes_previous = units == 4 && !at.is_first;
    logic defers = units == 4 && !at.is_last;

    // ML-KEM appends k to d.
    if (!job.round3) seeds.tail = {16'h06, 8'(k)};

    case (at.line)
      4'd0:    return {times(1), seeds};  // rho, sigma
      4'd1:    return {times(2, finishes_previous), copy(M, Nowhere, ToStorer)};  // rho, for ek and for dk
      4'd2:    return {times(1, finishes_previous), hash(H, Encoded, M, vector_words(k), Nowhere, ToStorer)};  // H(ek)
      4'd3:    return {times(1, finishes_previous), copy(Z, Nowhere, ToStorer)};  // z
      4'd4:    return {times(1, defers), copy(Rho, M)};
      4'd5:    return {times(1, defers), copy(Fetched, Z)};
      4'd6:    return {times(k, units < 4), prf(eta1(k), at.iteration)};  // s
      4'd7:    return {times(2, !defers), copy(Rho, Nowhere, ToStorer)};  // rho, for ek and for dk
      4'd8:    return {times(k, units < 4), prf(eta1(k), 4'(k) + at.iteration)};  // e
      4'd9:    return {times(k * k, units == 1), xof(job, k, at.iteration)};  // A
      4'd10:   return {times(1, !defers), hash(H, Encoded, Rho, vector_words(k), Nowhere, ToStorer)};  // H(ek)
      default: return {last(1, !defers), copy(Fetched, Nowhere, ToStorer)};  // z
    endcase
  endfunction

  /// Its table for an encapsulation. Round 3 hashes m before it is used, and derives the shared secret from K
  /// and H(c).
  function automatic hash_line_t encaps_hasher_line(job_t job, int k, position_t at, int units);
    logic round3 = job.round3;
    hash_t ct_hash = hash(H, Encoded, Nowhere, ct_words(k), CtHash);

    // As in a key generation, a batch with a noise hasher sets the next operation going before it hashes c.
    // The K of the operation before waits in Z meanwhile.
    logic finishes_previous = round3 && units == 4 && !at.is_first;
    logic defers = round3 && units == 4 && !at.is_last;

    case (at.line)
      4'd0:    return {times(1, at.new_key), copy(Fetched, Rho, ToMatrix)};
      4'd1:    return {times(1, at.new_key), hash(H, Fetched, Rho, vector_words(k), KeyHash)};
      4'd2:    return {times(1), hash(round3 ? H : Copy, Fetched, Nowhere, 4, M, ToMessage)};
      4'd3:    return {times(1), hash(G, M, KeyHash, 4, K, round3 ? '0 : ToStorer)};  // K, r
      4'd4:    return {times(k, units < 4), prf(eta1(k), at.iteration)};  // y
      4'd5:    return {times(k + 1, units < 4), prf(2, 4'(k) + at.iteration)};  // e1, e2
      4'd6:    return {times(k * k, units == 1 && at.new_key), xof(job, k, at.iteration)};  // A
      4'd7:    return {times(1, finishes_previous), ct_hash};
      4'd8:    return {times(1, finishes_previous), hash(J, Z, CtHash, 4, Nowhere, ToStorer)};
      4'd9:    return {times(1, defers), copy(K, Z)};
      4'd10:   return {times(1, round3 && !defers), ct_hash};
      default: return {last(1, round3 && !defers), hash(J, K, CtHash, 4, Nowhere, ToStorer)};
    endcase
  endfunction

  /// Its table for a decapsulation. It gives the storer both the shared secret and the value for a wrong
  /// ciphertext, and so need not wait for the comparison.
  function automatic hash_line_t decaps_hasher_line(job_t job, int k, position_t at, int units);
    logic round3 = job.round3;
    hash_t rejection = hash(J, Z, Fetched, ct_words(k), Nowhere, ToRejection);
    hash_t ct_hash = hash(H, Fetched, Nowhere, ct_words(k), CtHash);
    hash_t key_check = hash(H, Fetched, Rho, vector_words(k), Nowhere, ToKeyCheck);

    // The key is checked while the hasher would be idle: during the decryption, or during the encryption if
    // that has a noise hasher.
    logic checks_key = at.new_key && !round3;

    case (at.line)
      4'd0:    return {times(1, at.new_key), copy(Fetched, Rho, ToMatrix)};
      4'd1:    return {times(1, at.new_key), copy(Fetched, KeyHash)};
      4'd2:    return {times(1, at.new_key), copy(Fetched, Z)};
      4'd3:    return {times(1), round3 ? ct_hash : rejection};
      4'd4:    return {times(1, checks_key && units < 4), key_check};
      4'd5:    return {times(k * k, units == 1 && at.new_key), xof(job, k, at.iteration)};  // A
      4'd6:    return {times(1), copy(Encoded, M, ToMessage)};
      4'd7:    return {times(1), hash(G, M, KeyHash, 4, K, round3 ? '0 : ToStorer)};  // K, r
      4'd8:    return {times(k, units < 4), prf(eta1(k), at.iteration)};  // y
      4'd9:    return {times(k + 1, units < 4), prf(2, 4'(k) + at.iteration)};  // e1, e2
      4'd10:   return {times(1, checks_key && units == 4), key_check};
      4'd11:   return {times(1, round3), hash(J, K, CtHash, 4, Nowhere, ToStorer)};
      default: return {last(1, round3), hash(J, Z, CtHash, 4, Nowhere, ToRejection)};
    endcase
  endfunction

  function automatic hash_line_t hasher_line(job_t job, int k, position_t at, int units);
    case (job.op)
      Keygen:  return keygen_hasher_line(job, k, at, units);
      Encaps:  return encaps_hasher_line(job, k, at, units);
      default: return decaps_hasher_line(job, k, at, units);
    endcase
  endfunction

  /// Two matrix hashers take the entries in turn, from one matrix on into the next. So with an odd number of
  /// entries, the second hasher begins every other matrix.
  function automatic logic second_hasher_begins(int k, position_t at);
    return k % 2 == 1 && at.is_even && at.drops_key;
  endfunction

  /// The table of matrix hasher number `hasher`, of one or two `hashers`.
  function automatic expand_line_t matrix_hasher_line(job_t job, int k, position_t at, int hasher, int hashers);
    logic is_second = hashers == 2 && (hasher == 1) != second_hasher_begins(k, at);
    int entries = hashers == 1 ? k * k : is_second ? k * k / 2 : (k * k + 1) / 2;
    logic [3:0] entry = hashers == 1 ? at.iteration : {at.iteration[2:0], is_second};
    expand_t step = '{tail: xof_tail(job, k, entry), is_eta3: 1'b0, frees_seed: at.iteration == 4'(entries - 1)};

    return {last(entries, at.new_key), step};  // A
  endfunction

  function automatic expand_line_t noise_hasher_line(job_t job, int k, position_t at);
    int polys = job.op == Keygen ? 2 * k : 2 * k + 1;
    expand_t step = '{
        tail: prf_tail(at.iteration),
        is_eta3: eta1(k) == 3 && (job.op == Keygen || at.iteration < 4'(k)),
        frees_seed: at.iteration == 4'(polys - 1)
    };

    return {last(polys), step};  // s and e, or y, e1 and e2
  endfunction

  // The decoder.

  function automatic decode_t decode(form_e form, int bits, decoded_queue_e target, logic checks_key = 0);
    return '{form: form, bits: 4'(bits), target: target, checks_key: checks_key};
  endfunction

  function automatic decode_line_t decoder_line(job_t job, int k, position_t at);
    logic checks_key = !job.round3 && at.iteration == 4'(k - 1);

    case ({job.op, at.line})
      {Keygen, 4'd0}: return {last(2 * k), decode(SampleCbd, 2 * eta1(k), ToNtt)};  // s, e

      {Encaps, 4'd0}: return {times(k, at.new_key), decode(ByteDecode, 12, ToKeys, checks_key)};  // t
      {Encaps, 4'd1}: return {times(k), decode(SampleCbd, 2 * eta1(k), ToNtt)};  // y

      {Decaps, 4'd0}: return {times(k), decode(Decompress, du(k), ToNtt)};  // u
      {Decaps, 4'd1}: return {times(1), decode(Decompress, dv(k), ToAddends)};  // v
      {Decaps, 4'd2}: return {times(2 * k, at.new_key), decode(ByteDecode, 12, ToKeys)};  // s, t
      {Decaps, 4'd3}: return {times(k), decode(SampleCbd, 2 * eta1(k), ToNtt)};  // y

      default:        return {last(k + 1), decode(SampleCbd, 4, ToAddends)};  // e1, e2
    endcase
  endfunction

  // The multiplier.

  function automatic multiply_line_t multiplier_line(job_t job, int k, position_t at);
    logic is_last_row = at.iteration == 4'(k - 1);
    multiply_t s_hat = '0;
    multiply_t matrix_row = '0;
    multiply_t s_times_u = '0;
    multiply_t t_hat, t_times_y;

    // A polynomial of s passes through as a sum with no products.
    s_hat.adds = 1'b1;
    s_hat.addend = 3'(at.iteration);
    s_hat.skips_intt = 1'b1;

    matrix_row.terms = 3'(k);
    matrix_row.of_matrix = 1'b1;
    matrix_row.swaps = second_hasher_begins(k, at);
    matrix_row.frees_matrix = is_last_row && at.drops_key;
    for (int row = 1; row < k; row++) begin
      if (at.iteration == 4'(row)) matrix_row.first = 4'(row * k);
    end

    // In the vector's queue, e lies behind s.
    t_hat = matrix_row;
    t_hat.adds = 1'b1;
    t_hat.addend = 3'(k) + 3'(at.iteration);
    t_hat.skips_intt = 1'b1;
    t_hat.frees_vector = is_last_row ? 4'(2 * k) : '0;

    s_times_u.terms = 3'(k);
    s_times_u.frees_vector = 4'(k);

    // In a decapsulation, t lies behind s in the queue of the keys.
    t_times_y = s_times_u;
    t_times_y.first = job.op == Decaps ? 4'(k) : '0;
    if (at.drops_key) t_times_y.frees_keys = job.op == Decaps ? 4'(2 * k) : 4'(k);

    case ({job.op, at.line})
      {Keygen, 4'd0}: return {times(k), s_hat};
      {Keygen, 4'd1}: return {last(k), t_hat};  // A s + e

      {Decaps, 4'd0}: return {times(1), s_times_u};
      {Decaps, 4'd1},
      {Encaps, 4'd0}: return {times(k), matrix_row};  // A y
      default:        return {last(1), t_times_y};
    endcase
  endfunction

  // The encoder.

  function automatic encode_t encode(sum_e sum, int bits, logic [2:0] uses, logic keeps = 0);
    return '{sum: sum, bits: 4'(bits), uses: uses, keeps: keeps};
  endfunction

  function automatic encode_line_t encoder_line(job_t job, int k, position_t at);
    logic [2:0] c_uses = job.op == Decaps ? Compared : job.round3 ? Stored | Hashed : Stored;
    // Each polynomial of t goes into ek, and then again into dk.
    encode_t t_hat = at.iteration[0] ? encode(NttDomain, 12, Stored) : encode(NttDomain, 12, Stored | Hashed, 1);

    case ({job.op, at.line})
      {Keygen, 4'd0}: return {times(k), encode(NttDomain, 12, Stored)};  // s
      {Keygen, 4'd1}: return {last(2 * k), t_hat};

      {Decaps, 4'd0}: return {times(1), encode(MinusV, 1, Hashed)};  // m
      {Decaps, 4'd1},
      {Encaps, 4'd0}: return {times(k), encode(PlusNoise, du(k), c_uses)};  // u
      default:        return {last(1), encode(PlusMessage, dv(k), c_uses)};  // v
    endcase
  endfunction

  // The storer.

  function automatic store_t store(store_source_e source, output_e buffer = Public, int words = 0);
    return '{source: source, buffer: buffer, words: 6'(words)};
  endfunction

  function automatic store_line_t storer_line(job_t job, int k, position_t at);
    output_e ek_then_dk = at.iteration[0] ? Secret : Public;

    case ({job.op, at.line})
      {Keygen, 4'd0}: return {times(k), store(OfEncoder, Secret, 48)};  // s
      {Keygen, 4'd1}: return {times(2 * k), store(OfEncoder, ek_then_dk, 48)};  // t
      {Keygen, 4'd2}: return {times(2), store(OfHasher, ek_then_dk, 4)};  // rho
      {Keygen, 4'd3}: return {times(1), store(OfHasher, Secret, 8)};  // H(ek), z

      {Encaps, 4'd0}: return {times(1, at.new_key && !job.round3), store(OfKeyCheck)};
      {Encaps, 4'd1}: return {times(1, !job.round3), store(OfHasher, Secret, 4)};  // K
      {Encaps, 4'd2}: return {times(k), store(OfEncoder, Public, 4 * du(k))};  // u
      {Encaps, 4'd3}: return {times(1), store(OfEncoder, Public, 4 * dv(k))};  // v
      {Encaps, 4'd4}: return {times(1, job.round3), store(OfHasher, Secret, 4)};  // K of round 3, which depends on c

      {Decaps, 4'd0}: return {times(1, at.new_key && !job.round3), store(OfKeyCheck)};
      {Decaps, 4'd1}: return {times(1), store(OfComparison)};
      {Decaps, 4'd2}: return {times(1), store(OfChoice, Secret, 4)};  // K

      default:        return {last(1), store(OfStatus)};
    endcase
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */
endpackage

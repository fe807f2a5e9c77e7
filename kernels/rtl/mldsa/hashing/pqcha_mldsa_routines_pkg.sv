/// The hasher's routines. Each line moves words from one source to some sinks, and a line of no words is skipped.
///
/// An *opening* runs once for each operation, and a *commitment* once for each attempt. The comments name the
/// lines of FIPS 204.
package pqcha_mldsa_routines_pkg;
  import pqcha_mldsa_pkg::*;

  typedef enum logic [2:0] {
    Fetched,
    Message,     // All that is fetched up to the message's end, and then the suffix.
    Stored,
    Commitment,  // The packed w1 or t1.
    Suffix,      // The end of an input of whole words.
    Squeezed,
    ToBall,      // The ball sampler takes as much from the sponge as it needs.
    Clear        // The sponge begins anew.
  } source_e;

  localparam logic [5:0] ToSponge = 6'b000001;
  localparam logic [5:0] ToStore = 6'b000010;
  localparam logic [5:0] ToMatrix = 6'b000100;
  localparam logic [5:0] ToSampler = 6'b001000;
  localparam logic [5:0] ToStorer = 6'b010000;
  localparam logic [5:0] ToCompare = 6'b100000;  // With what is stored.

  /// The areas of the hasher's store. Each open operation has the last two to itself.
  typedef enum logic [1:0] {
    SeedArea,  // K, or in a key generation rho.
    TrArea,
    MuArea,
    ChallengeArea
  } area_e;

  typedef struct packed {
    source_e    source;
    logic [5:0] sinks;
    area_e      area;
    logic [8:0] words;
    logic       is_last;
  } line_t;

  function automatic line_t move(logic is_taken, logic [8:0] words, source_e source, logic [5:0] sinks,
                                 area_e area = SeedArea);
    return '{source: source, sinks: sinks, area: area, words: is_taken ? words : '0, is_last: 1'b0};
  endfunction

  function automatic line_t suffix(logic is_taken);
    return move(is_taken, 1, Suffix, ToSponge);
  endfunction

  function automatic line_t clear(logic is_taken);
    return move(is_taken, 1, Clear, '0);
  endfunction

  localparam line_t End = '{source: Clear, sinks: '0, area: SeedArea, words: 1, is_last: 1'b1};
  localparam logic [8:0] Seed = 9'(SeedWords);
  localparam logic [8:0] LongSeed = 9'(LongSeedWords);

  /// Algorithm 6. The storer gets rho and K for the secret key, then the public key, and then tr.
  function automatic line_t keygen_line(logic [4:0] line, logic [8:0] t1_words, logic [8:0] tr);
    case (line)
      // 1: (rho, rho', K) = H(xi, k, l). The suffix brings k and l.
      0: return move(1, Seed, Fetched, ToSponge);
      1: return suffix(1);
      2: return move(1, Seed, Squeezed, ToMatrix | ToStorer | ToStore, SeedArea);
      3: return move(1, LongSeed, Squeezed, ToSampler);
      4: return move(1, Seed, Squeezed, ToStorer);
      5: return clear(1);
      // 9: tr = H(pk).
      6: return move(1, Seed, Stored, ToSponge | ToStorer, SeedArea);
      7: return move(1, t1_words, Commitment, ToSponge | ToStorer);
      8: return suffix(1);
      9: return move(1, tr, Squeezed, ToStorer);
      default: return End;
    endcase
  endfunction

  /// Algorithm 7, up to the first attempt.
  function automatic line_t signing_line(logic [4:0] line, logic is_first, logic hashes_message, logic has_rnd,
                                         logic [8:0] tr);
    case (line)
      // 1: rho, K and tr are the head of the secret key.
      0: return move(is_first, Seed, Fetched, ToMatrix);
      1: return move(is_first, Seed, Fetched, ToStore, SeedArea);
      2: return move(is_first, tr, Fetched, ToStore, TrArea);
      // 6: mu = H(tr, M').
      3: return move(hashes_message, tr, Stored, ToSponge, TrArea);
      4: return move(hashes_message, 1, Message, ToSponge);
      5: return move(1, LongSeed, hashes_message ? Squeezed : Fetched, ToStore, MuArea);
      6: return clear(1);
      // 7: rho'' = H(K, rnd, mu).
      7: return move(1, Seed, Stored, ToSponge, SeedArea);
      8: return move(has_rnd, Seed, Fetched, ToSponge);
      9: return move(1, LongSeed, Stored, ToSponge, MuArea);
      10: return suffix(1);
      11: return move(1, LongSeed, Squeezed, ToSampler);
      default: return End;
    endcase
  endfunction

  /// Algorithm 8, lines 6 to 8. The challenge comes first, since every row waits for it.
  function automatic line_t verifying_line(logic [4:0] line, logic is_first, logic hashes_message,
                                           logic [8:0] t1_words, logic [8:0] tr, logic [8:0] challenge);
    logic hashes_key = is_first && hashes_message;
    case (line)
      0: return move(is_first, Seed, Fetched, ToMatrix | ToStore, SeedArea);
      // 8: c = SampleInBall(c~).
      1: return move(1, challenge, Fetched, ToSponge | ToStore, ChallengeArea);
      2: return suffix(1);
      3: return move(1, 1, ToBall, '0);
      4: return clear(1);
      // 6: tr = H(pk).
      5: return move(hashes_key, Seed, Stored, ToSponge, SeedArea);
      6: return move(hashes_key, t1_words, Fetched, ToSponge);
      7: return suffix(hashes_key);
      8: return move(hashes_key, tr, Squeezed, ToStore, TrArea);
      9: return clear(hashes_key);
      // 7: mu = H(tr, M').
      10: return move(hashes_message, tr, Stored, ToSponge, TrArea);
      11: return move(hashes_message, 1, Message, ToSponge);
      12: return move(1, LongSeed, hashes_message ? Squeezed : Fetched, ToStore, MuArea);
      default: return End;
    endcase
  endfunction

  /// c~ = H(mu, w1). A signer samples c from it (Algorithm 7, lines 15 and 16), and a verifier compares it
  /// (Algorithm 8, lines 12 and 13).
  function automatic line_t commitment_line(logic [4:0] line, logic signs, logic [8:0] w1_words,
                                            logic [8:0] challenge);
    case (line)
      0: return move(1, LongSeed, Stored, ToSponge, MuArea);
      1: return move(1, w1_words, Commitment, ToSponge);
      2: return suffix(1);
      3: return move(1, challenge, Squeezed, signs ? ToStore | ToStorer : ToCompare, ChallengeArea);
      4: return signs ? clear(1) : End;
      5: return move(1, challenge, Stored, ToSponge, ChallengeArea);
      6: return suffix(1);
      7: return move(1, 1, ToBall, '0);
      default: return End;
    endcase
  endfunction
endpackage

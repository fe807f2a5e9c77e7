-- A core that returns its generic RESULT. Any write to 0x00 starts it, and it is done at once.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

entity answer is
  generic (RESULT : natural := 1);
  port (
    clk, rst_n                   : in  std_logic;
    irq                          : out std_logic;
    s_awaddr, s_araddr           : in  std_logic_vector(7 downto 0);
    s_wdata                      : in  std_logic_vector(31 downto 0);
    s_awvalid, s_wvalid          : in  std_logic;
    s_bready, s_arvalid, s_rready : in  std_logic;
    s_awready, s_wready          : out std_logic;
    s_bvalid, s_arready, s_rvalid : out std_logic;
    s_rdata                      : out std_logic_vector(31 downto 0)
  );
end;

architecture rtl of answer is
begin
  s_awready <= s_awvalid and s_wvalid and not s_bvalid;
  s_wready  <= s_awready;
  s_arready <= not s_rvalid;

  process (clk)
  begin
    if rising_edge(clk) then
      s_bvalid <= s_awready or (s_bvalid and not s_bready);
      s_rvalid <= (s_arvalid and s_arready) or (s_rvalid and not s_rready);
      if s_awready = '1' and s_awaddr = x"00" then
        irq <= '1';
      elsif s_awready = '1' and s_awaddr = x"0c" then
        irq <= '0';
      end if;
      if s_arready then
        s_rdata <= std_logic_vector(to_unsigned(RESULT, 32)) when s_araddr = x"10" else x"00000000";
      end if;
      if not rst_n then
        s_bvalid <= '0';
        s_rvalid <= '0';
        irq      <= '0';
      end if;
    end if;
  end process;
end;

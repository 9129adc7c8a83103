; rulec opt unknown-pass.ll --passes sroa,inline

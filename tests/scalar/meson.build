names = ['arithmetic']

names = ['trainer']
